"""`generate`, `trace` and the Python calls, given what people really give them."""

import dataclasses
import io
import math
from pathlib import Path

import numpy as np
import pytest
import torch

import explorer
from explorer.exports.trace_file import as_npz
from explorer.hosts.cli import main
from explorer.inference import runs
from explorer.inference.decoding import Sampling
from explorer.model import Head, Part
from tests.conftest import SENTENCE, refusal


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("text", value) for value in (None, ["猫", "犬"], b"cat", 3, np.eye(3))],
        *[("target", value) for value in (["I like cats."], [], 5, b"cat", [-1], [10**6], [1.5])],
        *[("off", value) for value in (None, 3, [None], [["ffn"]], b"ffn")],
        *[("beams", value) for value in ("4", 2.5, None, 0, -1)],
        *[("temperature", value) for value in ("hot", None, [1], torch.ones(2), 1j)],
        *[("top_k", value) for value in (1.5, None)],
        *[("seed", value) for value in (None, "1", 2**64, math.nan)],
        *[("max_tokens", value) for value in ("5", 2.5, math.nan, 10**400)],
        *[("checkpoint", value) for value in ("bundled", None)],
    ],
)
def test_a_wrong_argument_is_named(bundled, name, value):
    assert name in str(refusal(explorer.run, **{"checkpoint": bundled, "text": SENTENCE, name: value}))


@pytest.mark.parametrize(
    "wrong", [{"temperature": -1}, {"temperature": math.nan}, {"top_k": -1}, {"top_p": 2}]
)
def test_a_number_out_of_range(bundled, wrong):
    assert refusal(explorer.run, bundled, SENTENCE, **wrong).key == "bad_sampling"


@pytest.mark.parametrize("name", [["bundled"], 3, b"pretrained", "", "~no-such-user/model", "a\0b"])
def test_a_wrong_model_gets_one_line(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert refusal(explorer.load, name).key in ("needs_model", "no_folder", "missing_file")


def test_other_spellings_of_a_right_argument(cats):
    def output(**keywords):
        return explorer.run(cats.checkpoint, np.str_(SENTENCE), **keywords).output_ids

    assert (
        output(beams=1.0, top_k=np.int64(3), top_p=np.float32(0.5), seed=-1, max_tokens=math.inf)
        == cats.output_ids
    )
    assert (
        output(max_tokens=0)
        == output(max_tokens=-3)
        == output(max_tokens=torch.tensor(1))
        == cats.output_ids[:1]
    )
    assert output(target=[5, 6]) == output(target=torch.tensor([5, 6])) == (5, 6)
    assert output(off=[Part.FFN, Head("cross", 0, 0)], max_tokens=3) == output(
        off={"ffn", "cross.1.1"}, max_tokens=3
    )


def test_generate_reads_a_file_and_keeps_its_lines(bundled, tmp_path, capsys):
    path = tmp_path / "文.txt"
    path.write_bytes("Good\rmorning.\r\nGood\u2028morning.\x0c\n10²匹\nGood morning.".encode("utf-8-sig"))
    main(["generate", str(path)])
    out, err = capsys.readouterr()
    morning = explorer.run(bundled, "Good morning.").text
    assert out.splitlines() == [morning, morning, explorer.run(bundled, "102匹").text, morning]
    assert err.startswith("Line 3:") and "²→2" in err
    with pytest.raises(SystemExit, match=r"absent\.txt"):
        main(["generate", str(tmp_path / "absent.txt")])


def test_generate_and_trace_ask_a_question_as_python_does(tiny_folder, tmp_path, capsys):
    options = ["--model", str(tiny_folder("t5")), "--max-tokens", "4"]
    run = explorer.run(explorer.load(tiny_folder("t5")), "a cat sings.", question="who sings", max_tokens=4)
    (tmp_path / "in.tsv").write_text("a cat sings.\twho sings\n\t\n a cat sings. \twho sings\ta cat\n")
    main(["generate", str(tmp_path / "in.tsv"), "--task", "question", *options])
    assert capsys.readouterr().out.splitlines() == [run.text, "", run.text]

    main(["trace", "a cat sings.", "--question", "who sings", "--out", str(tmp_path / "t.npz"), *options])
    saved = np.load(tmp_path / "t.npz")
    assert saved["source_text"] == "question: who sings context: a cat sings."
    np.testing.assert_array_equal(saved["logits"], run.trace.logits)


@pytest.mark.parametrize(
    ("model", "task", "line", "says"),
    [
        ("t5", "question", "a cat sings. who sings", "Line 1: .* a passage, a tab and a question"),
        ("t5", "question", "a cat sings.\t", "Line 1: .* a passage, a tab and a question"),
        ("t5", "question", "17\ta cat sings.\twho sings", "Line 1: .* id column"),
        ("marian", "question", "a\tb", "only for translate"),
        ("gpt2", "fill", "a [MASK]", "only for continue"),
        ("bert", "continue", "a", "only for fill"),
        ("t5", "summarise", "a", "translate, question, continue, fill"),
    ],
)
def test_generate_names_a_task_that_does_not_fit(model, task, line, says, tiny_folder, tmp_path):
    (tmp_path / "in.txt").write_text(line)
    named = ["--model", str(tiny_folder(model))] if model else []
    with pytest.raises(SystemExit, match=says):
        main(["generate", str(tmp_path / "in.txt"), "--task", task, *named])


def test_trace_replaces_only_a_trace(tmp_path):
    (tmp_path / "mine.tsv").write_text("猫\tcat\n", encoding="utf-8")
    np.savez(tmp_path / "mine.npz", logits=np.ones(3))
    for path in (tmp_path / "mine.tsv", tmp_path / "mine.npz"):
        before = path.read_bytes()
        with pytest.raises(SystemExit, match="holds something else"):
            main(["trace", "猫", "--out", str(path), "--model", "./refused-before-it-is-missed"])
        assert path.read_bytes() == before
    for text in ("猫", "犬"):
        main(["trace", text, "--out", str(tmp_path / "t.npz"), "--max-tokens", "2"])
    assert np.load(tmp_path / "t.npz")["source_text"] == "犬"


def test_a_full_disk_leaves_the_earlier_trace(tmp_path, monkeypatch):
    def half_written(path, data):
        with path.open("wb") as file:
            file.write(data[:100])
        raise OSError(28, "No space left on device")

    main(["trace", "猫", "--out", str(tmp_path / "t.npz")])
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(SystemExit, match="No space"):
        main(["trace", "犬", "--out", str(tmp_path / "t.npz")])
    assert np.load(tmp_path / "t.npz")["source_text"] == "猫" and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("settings", "changes"),
    [
        ({"sampling": Sampling(seed=3), "max_tokens": 99}, []),
        ({"off": frozenset({Part.FFN}), "target": "Dogs.", "beams": 2}, ["off=ffn", "target=Dogs."]),
        ({"beams": 2}, ["beams=2"]),
        ({"prefix": (300, 301), "max_tokens": 2}, ["prefix=300.301", "max_tokens=2"]),
        ({"sampling": Sampling(0.5, 3, 0.9, 7)}, ["temperature=0.5", "top_k=3", "top_p=0.9", "seed=7"]),
    ],
)
def test_a_saved_trace_says_how_its_run_was_changed(bundled, settings, changes):
    def saved(checkpoint):
        return np.load(io.BytesIO(as_npz(runs.run(checkpoint, SENTENCE, runs.Settings(**settings)))))

    assert saved(bundled)["changes"].tolist() == changes
    assert saved(dataclasses.replace(bundled, trained=bundled))["changes"].tolist() == [
        "untrained=1",
        *changes,
    ]
