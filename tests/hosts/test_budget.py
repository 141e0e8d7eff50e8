"""The memory budget. `benchmarks/memory.py` measures what a real server takes."""

import asyncio
import gc
import weakref
from functools import partial

import pytest

import explorer
from explorer.checkpoints import Budget, budget, bundled_folders
from explorer.checkpoints.budget import GB
from explorer.checkpoints.sizes import trace_bytes, weight_bytes
from explorer.hosts.cli.arguments import parser
from explorer.hosts.server.listing import LISTED
from explorer.hosts.server.registry import Shelf
from explorer.hosts.server.scheduler import Desk
from explorer.hosts.server.settings import MEMORY, Settings
from explorer.inference import workshop
from explorer.lesson.navigation.view import View
from explorer.lesson.scene import request
from explorer.model.trace import named_tensors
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


def bytes_held(run):
    storages = (tensor.untyped_storage() for _, tensor in named_tensors(run.trace))
    return sum({storage.data_ptr(): storage.nbytes() for storage in storages}.values())


@pytest.mark.parametrize("words", [1, 20])
@pytest.mark.parametrize("name", ["marian", "t5-flan", "gpt2", "llama", "bert"])
def test_a_trace_is_no_larger_than_its_estimate_nor_much_smaller(name, words, tiny_folder):
    checkpoint = explorer.load(tiny_folder(name))
    run = explorer.run(checkpoint, "the cat " * words + "[MASK]" * (name == "bert"), max_tokens=12)
    estimate = trace_bytes(checkpoint.model.config, len(run.source_ids), run.steps)
    assert estimate / 2 < bytes_held(run) <= estimate


def test_a_run_over_the_budget_is_refused_before_it_starts_with_a_limit_that_holds(tiny_folder, monkeypatch):
    checkpoint = Shelf([str(tiny_folder("llama"))], Budget(2)).entries["llama"].open()
    room = budget.RUNS_AT_ONCE * trace_bytes(checkpoint.model.config, 20, 30)
    monkeypatch.setattr(budget, "APP", 2 * GB - weight_bytes(checkpoint.folder) - room)

    def ordered(text, **view):
        asked = request.requested(View.of(task="continue", **view), checkpoint, request.Typed(text))
        return workshop.attempt(partial(request.shared_run, *asked), {})

    problem = refusal(ordered, "the cat " * 20)
    assert (problem.key, problem.values["limit"], problem.values["enough"]) == ("run_over_budget", 20, 3)
    assert refusal(ordered, "the cat", target="a dog " * 30).key == "run_over_budget"
    assert isinstance(ordered("the cat"), workshop.Order)


def test_models_asked_for_untrained_in_turn_are_made_once():
    shelf = Shelf([])
    models = [
        shelf.entries[name].open() for name in ("bundled", "bundled-gpt", "bundled-bert", "bundled-questions")
    ]

    def untrained(model):
        view = View.of(task=next(iter(model.tasks)), untrained=1)
        return request.requested(view, model, request.Typed("猫", "何？")).checkpoint

    first = list(map(untrained, models))
    assert [copy.trained for copy in first] == models and list(map(untrained, models)) == first


@pytest.mark.xfail(strict=True, reason="the budget does not count the results that waiting screens hold")
def test_a_screen_that_needs_many_runs_holds_no_more_than_the_budget_allows_for(monkeypatch):
    class Outsize:
        pass

    monkeypatch.setattr(workshop, "SMALL_RESULT", workshop.CACHE_BYTES)
    alive, most = weakref.WeakSet(), []

    def make():
        gc.collect()
        alive.add(result := Outsize())
        most.append(len(alive))
        return result

    def draw():
        return [bool(workshop.shared((Outsize, n), make, slow=True)) for n in range(budget.RUNS_AT_ONCE + 1)]

    asyncio.run(Desk().serve(draw))
    assert max(most) <= budget.RUNS_AT_ONCE


@pytest.mark.xfail(strict=True, reason="a run as large as the cache evicts all the others")
def test_one_visitor_s_large_run_leaves_the_class_s_short_ones_in_the_cache():
    workshop.keep("the class's sentence", b"short")
    workshop.keep("one long chat", bytes(workshop.CACHE_BYTES))
    assert "the class's sentence" in workshop._cache


@pytest.mark.parametrize(("word", "value"), [("8", 8), ("6.5", 6.5), ("8GB", 8), ("16g", 16), ("８", 8)])
def test_the_flag_takes_gigabytes_in_both_ways_to_start(word, value):
    assert parser().parse_args(["serve", "--memory", word]).memory == value
    assert Settings.from_arguments(["--memory", word]).memory == value


@pytest.mark.parametrize("word", ["", "1", "nan", "lots", "512MB"])
def test_anything_else_is_refused(word, capsys):
    with pytest.raises(SystemExit):
        parser().parse_args(["fetch", "any", "--memory", word])
    assert "gigabytes from 2" in capsys.readouterr().err
