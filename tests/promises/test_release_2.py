"""What the second release stored: traces, trained folders, unfinished runs and the lab's models."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import explorer
from explorer.hosts.cli import main
from tests.promises.conftest import unpacked
from tests.promises.test_commands import record

TASKS = ["translate", "question", "continue", "fill"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return unpacked("release-2", tmp_path_factory)


@pytest.fixture
def recorded(stored, tmp_path, monkeypatch):
    """The release's own results. Commands run in a copy of its files."""
    monkeypatch.chdir(shutil.copytree(stored, tmp_path / "copy"))
    return json.loads(Path("recorded.json").read_text(encoding="utf-8"))


def same_run(folder, old):
    run = explorer.run(explorer.load(Path(folder)), old["text"], **old["keywords"])
    assert (run.text, list(run.output_ids)) == (old["output"], old["output_ids"])
    np.testing.assert_allclose(run.run.output_probabilities, old["probabilities"], atol=1e-4)
    return run


@pytest.mark.parametrize("task", TASKS)
def test_a_trained_folder_gives_the_same_output_and_scores(recorded, task, capsys):
    old = recorded["folders"][task]
    same_run(task, old)
    main(["evaluate", old["file"], "--model", task])
    assert capsys.readouterr().out == old["scores"]


@pytest.mark.parametrize("task", TASKS)
def test_a_trained_folders_record_goes_on_whole(recorded, task):
    main(["train", recorded["folders"][task]["file"], "--from", task, "--out", "more", "--steps", "1"])
    old, new = record(task), record("more")
    assert new["points"][:-1] == old["points"] and new["points"][-1]["step"] == 101
    assert (new["seed"], new["loss"][:-1], new["runs"][:-1]) == (old["seed"], old["loss"], old["runs"])


@pytest.mark.parametrize("task", TASKS)
def test_a_trace_has_every_array_with_the_same_values(recorded, task):
    call = recorded["folders"][task]
    with np.load(f"{task}.npz") as file:
        old = dict(file)
    flags = [f"--{name}={value}" for name, value in call["keywords"].items()]
    main(["trace", call["text"], *flags, "--model", task, "--out", f"{task}.npz"])  # over its earlier file
    new = np.load(f"{task}.npz")
    for array, values in old.items():
        assert new[array].dtype == values.dtype, array
        if values.dtype.kind == "f":
            np.testing.assert_allclose(new[array], values, atol=1e-4, rtol=1e-4, err_msg=array)
        else:
            np.testing.assert_array_equal(new[array], values, err_msg=array)


@pytest.mark.parametrize("name", ["speakers", "untidy", "reordered", "prose"])
def test_an_unfinished_run_resumes_with_the_examples_that_it_began_with(recorded, name):
    """The files have guessed columns, a doubtful header, quotes, furigana and a line that is too long."""
    old = recorded["unfinished"][name]
    main(old["command"])
    np.testing.assert_allclose(torch.load(f"{name}.state/state.pt")["losses"], old["losses"], atol=0.02)
    assert record(name)["points"][-1]["step"] == 6


def test_an_unfinished_run_still_refuses_other_examples(recorded):
    Path("untidy.tsv").write_text("猫。\tA cat.\n犬。\tA dog.\n", encoding="utf-8")
    with pytest.raises(SystemExit, match=r"differs in untidy\.tsv"):
        main(recorded["unfinished"]["untidy"]["command"])


@pytest.mark.parametrize("name", ["lab-plain", "lab-left-out"])
def test_a_lab_model_runs_with_the_same_parts_off(recorded, name):
    old = recorded["lab"][name]
    assert set(map(str, same_run(name, old).run.settings.off)) == set(old["off"])
