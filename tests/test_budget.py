"""The memory budget. `benchmarks/memory.py` measures what a real server takes."""

import pytest

import explorer
from explorer.checkpoints import Budget, budget, bundled_folders
from explorer.checkpoints.budget import GB, weight_bytes
from explorer.cli.arguments import parser
from explorer.ui.listing import LISTED
from explorer.ui.settings import MEMORY, Settings
from explorer.ui.shelf import Shelf
from tests.conftest import refusal
from tests.sizes import LLAMA_1B, resized


@pytest.mark.parametrize(
    "name",
    [
        "bundled",
        "bundled-gpt",
        "bundled-bert",
        "marian-separate",
        "t5",
        "t5-flan",
        "llama",
        "llama-tied",
        "bert-untied",
    ],
)
def test_the_config_alone_gives_the_size_of_the_open_weights(name, tiny_folder):
    folder = bundled_folders().get(name) or tiny_folder(name)
    assert weight_bytes(folder) == 4 * explorer.load(folder).parameter_count


def test_the_smallest_llama_3_has_its_published_size_and_a_server_does_not_open_it(tiny_folder, tmp_path):
    folder = resized(tiny_folder("llama"), tmp_path / "large", LLAMA_1B)
    assert weight_bytes(folder) == 4 * 1_235_814_400
    shelf = Shelf([str(folder)], Budget(MEMORY))
    assert "--memory 7" in str(refusal(shelf.entries["large"].open))
    assert shelf.entries["bundled-tiny"].open()


def test_every_listed_model_fits_beside_the_others_by_default():
    room = Budget(MEMORY)
    for name, listed in LISTED.items():
        room.hold(name, 2 * listed.download_bytes if "SmolLM2" in name else listed.download_bytes)  # 16 bits
    assert refusal(room.hold, "one more", GB).key == "over_budget_together"


def test_a_server_s_models_share_the_budget_and_the_first_named_keeps_its_place(tiny_folder, monkeypatch):
    folders = [tiny_folder("gpt2"), tiny_folder("bert")]
    monkeypatch.setattr(budget, "RESERVED", 2 * GB - sum(map(weight_bytes, folders)) + 1)
    shelf = Shelf(list(map(str, folders)), Budget(2))
    message = str(refusal(shelf.entries["bert"].open))
    assert "beside gpt2" in message and "--memory 3" in message and shelf.entries["gpt2"].open()
    assert Shelf(list(map(str, folders)), Budget(3)).entries["bert"].open()


def test_a_model_that_fails_to_open_gives_its_share_back(tiny_folder, tmp_path):
    room = Budget(7)
    entry = Shelf([str(resized(tiny_folder("llama"), tmp_path / "large", LLAMA_1B))], room).entries["large"]
    assert refusal(room.check, "other", GB).key == "over_budget_together"
    assert refusal(entry.open).key != "over_budget" and room.check("other", GB) is None


@pytest.mark.parametrize(("word", "value"), [("8", 8), ("6.5", 6.5), ("8GB", 8), ("16g", 16), ("８", 8)])
def test_the_flag_takes_gigabytes_in_both_ways_to_start(word, value):
    assert parser().parse_args(["serve", "--memory", word]).memory == value
    assert Settings.from_arguments(["--memory", word]).memory == value


@pytest.mark.parametrize("word", ["", "1", "nan", "lots", "512MB"])
def test_anything_else_is_refused(word, capsys):
    with pytest.raises(SystemExit):
        parser().parse_args(["fetch", "any", "--memory", word])
    assert "gigabytes from 2" in capsys.readouterr().err
