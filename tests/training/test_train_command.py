"""`train` checks first, loses no work, and never passes off an old run as a new one."""

import errno
import os
import shutil
import signal
import tarfile
import unicodedata
from pathlib import Path

import pytest
import torch

from explorer.checkpoints.record import read_record
from explorer.hosts.cli import main
from explorer.training import recipes
from explorer.training.loop import state_folder
from explorer.training.loop.locking import claimed
from explorer.training.loop.state_folder import StateFolder
from explorer.training.loop.trainer import Trainer
from tests.conftest import ROOT

PAIRS = "赤いブタです。\tA red pig.\n青いゾウです。\tA blue elephant.\n白いネコです。\tA white cat.\n"
FLAGS = "--vocab 340 --layers 1 --heads 2 --d-model 16 --d-ffn 16 --batch-tokens 60 --slices 2 --steps 8"


@pytest.fixture(autouse=True)
def place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recipes.paper, "ATTEMPT_TOKENS", 2)
    write("pairs.tsv", PAIRS * 4)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


def train(more="", out="m", file="pairs.tsv"):
    main(["train", file, "--out", out, *FLAGS.split(), "--dropout=0.1", *more.split()])
    return Path(out, "model.safetensors").read_bytes()


def refused(*arguments, **keywords):
    with pytest.raises(SystemExit) as ending:
        train(*arguments, **keywords)
    assert "\n" not in str(ending.value.code)
    return ending.value.code


@pytest.fixture
def during_step(monkeypatch):
    """Makes something happen in the middle of one update."""

    def arrange(step, happen):
        update, waiting = Trainer._update_weights, [happen]

        def interrupted(trainer, workers):
            if trainer.step + 1 == step and waiting:
                waiting.pop()()
            update(trainer, workers)

        monkeypatch.setattr(Trainer, "_update_weights", interrupted)

    return arrange


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    ("more", "says"),
    [
        ("--dev long.tsv", "long.tsv, line 4"),
        ("--watch long.tsv", "long.tsv, line 4"),
        ("--dev missing.tsv", "missing.tsv"),
        ("--out pairs.tsv", "already exists"),
        ("--out notes", "already exists"),
        ("--out pairs.tsv/m", "pairs.tsv is a file"),
        ("--state pairs.tsv", "other than a training state"),
        ("--state pairs.tsv/s", "pairs.tsv is a file"),
        ("--state notes", "other than a training state"),
        ("--state m/s", "inside it"),
        ("--from notes", "config.json"),
        ("--export", "no training state"),
        ("--learning-rate inf", "--learning-rate"),
        (f"--seed {2**64}", "--seed"),
    ],
)
def test_a_bad_input_is_refused_first_and_leaves_nothing(more, says, during_step):
    write("long.tsv", PAIRS + "ネコ。\t" + "x y " * 300)
    Path("notes").mkdir()
    write("notes/mine.txt", "Keep this.")
    during_step(1, lambda: pytest.fail("it began to train"))
    assert says in refused(more)
    assert sorted(path.name for path in Path().rglob("*")) == ["long.tsv", "mine.txt", "notes", "pairs.tsv"]


def test_examples_that_are_too_long_are_counted(capsys):
    write("pairs.tsv", PAIRS + "ネコ。\t" + "1" * 300)
    train()
    assert "1 of the 4 examples, the first at line 4" in capsys.readouterr().err
    write("long.tsv", "ネコ。\t" + "x y " * 300)
    assert "Every example" in refused(out="other", file="long.tsv")


def test_a_spreadsheet_with_decomposed_kana_trains_the_same_model():
    rows = [f"{n},{row}" for n, row in enumerate((PAIRS * 4).replace("\t", ",").splitlines())]
    write("pairs.csv", unicodedata.normalize("NFD", "\n".join(["\ufeffID,日本語,英語", *rows])))
    assert train(out="from-csv", file="pairs.csv") == train()


@pytest.mark.slow
def test_columns_and_header_say_how_the_examples_and_dev_are_read():
    rows = [f"{n % 2}番\t{row}\n" for n, row in enumerate((PAIRS * 4).splitlines())]
    write("wide.tsv", "".join(["Wer\tSatz\tÜbersetzung\n", *rows]))
    assert "--header" in refused(file="wide.tsv") and "--columns" in refused("--header", file="wide.tsv")
    assert train("--header --columns 2,3 --dev wide.tsv", "wide", "wide.tsv") == train("--dev pairs.tsv")
    assert read_record(Path("wide")) == read_record(Path("m"))


def test_a_second_trainer_is_refused_but_an_export_is_not():
    train(out="first", more="--state s")
    with claimed(Path("m").resolve(), Path("s"), only_exporting=False):
        assert "Another train" in refused("--state elsewhere")
        assert "Another train" in refused("--state s", out="second")
        assert train("--state s --export", out="so-far") == Path("first/model.safetensors").read_bytes()


def test_ctrl_c_saves_and_the_run_resumes_to_the_same_weights(during_step, capsys):
    whole = train(out="whole")
    during_step(5, press_ctrl_c)
    assert refused() == 130
    assert "Step 5 of 8 is saved in" in capsys.readouterr().err
    assert "--seed" in refused("--seed 1")
    assert train() == whole and read_record(Path("m")) == read_record(Path("whole"))
    assert "from step 5 of 8" in capsys.readouterr().err


@pytest.mark.slow
def test_a_full_disk_says_what_is_saved(during_step, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    whole = train(out="whole")
    during_step(3, press_ctrl_c)
    refused()
    with monkeypatch.context() as disk:
        disk.setattr(state_folder, "write_whole", full)
        assert "disk is full" in refused() and "Step 3 of 8 is saved" in refused()
        assert "Nothing is saved" in refused(out="new")
    assert train() == whole


@pytest.mark.slow
def test_a_finished_run_is_never_passed_off_as_a_new_one(capsys):
    old = train("--learning-rate 0.01")
    shutil.rmtree("m")
    for changed in ("--learning-rate 0.02", "", "--learning-rate 0.01 --steps 4"):
        assert "already taken 8 steps" in refused(changed)
    assert train("--learning-rate 0.01") == old and "Nothing is trained" in capsys.readouterr().err

    assert train("--learning-rate 0.02 --steps 9 --state m.state", out="longer") != old
    assert "--learning-rate is 0.02 instead of 0.01" in capsys.readouterr().err
    write("pairs.tsv", PAIRS)
    assert "differs in pairs.tsv" in refused("--state m.state", out="other")


@pytest.mark.slow
def test_snapshots_without_their_state_stay_out_of_a_new_record():
    train("--steps 26")
    shutil.rmtree("m")
    Path("m.state/state.pt").unlink()
    train("--steps 8")
    assert StateFolder(Path("m.state")).snapshot_steps() == [0]


@pytest.mark.slow
def test_a_state_belongs_to_the_model_that_it_continues(during_step):
    train(out="a"), train("--seed 1", out="b")
    assert "--from" in refused("--from b --state a.state")
    during_step(2, press_ctrl_c)
    refused("--from a")
    assert "--from" in refused("--from b") and "--from" in refused()
    shutil.rmtree("a")
    train("--from a")
    assert read_record(Path("m"))["points"][-1]["step"] == 16


def test_a_diverging_run_says_so():
    assert "diverged" in refused("--learning-rate 1e12") and not Path("m").exists()


def test_a_damaged_or_newer_state_is_named():
    Path("m.state").mkdir()
    write("m.state/state.pt", "half a file")
    assert "is damaged" in refused()
    torch.save({"version": 99}, "m.state/state.pt")
    assert "newer version" in refused()


@pytest.mark.slow
def test_a_migrated_state_keeps_reading_its_file_the_first_way(during_step):
    with tarfile.open(ROOT / "tests/promises/release-1.tar.xz") as archive:
        archive.extractall(filter="data")
    shutil.copytree("unfinished.state", "twice.state")
    main(["train", "pairs.tsv", "--out", "unfinished", "--steps=184"])
    during_step(182, press_ctrl_c)
    with pytest.raises(SystemExit):
        main(["train", "pairs.tsv", "--out", "twice", "--steps=184"])
    stored = torch.load("twice.state/state.pt")
    assert (stored["version"], stored["reading"], stored["progress"]["step"]) == (2, 1, 182)
    main(["train", "pairs.tsv", "--out", "twice"])
    assert Path("twice/model.safetensors").read_bytes() == Path("unfinished/model.safetensors").read_bytes()


@pytest.mark.slow
def test_a_teacher_changes_what_is_learned_and_must_fit():
    train(out="teacher")
    assert train("--from teacher --teacher teacher --distilled 6", "a") != train("--from teacher", "b")
    assert "go together" in refused("--from teacher --distilled 6", "c")
    assert "go together" in refused("--from teacher --teacher teacher", "c")
    assert "same vocabulary" in refused("--from teacher --teacher bundled --distilled 6", "c")
    assert "same vocabulary" in refused("--from teacher --teacher bundled-gpt --distilled 6", "c")
