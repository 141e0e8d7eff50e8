import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import explorer
from explorer.hosts.cli import main

pytestmark = pytest.mark.usefixtures("workplace")
ROOT = Path(__file__).parents[2]


def record(folder):
    return json.loads(gzip.decompress(Path(folder, "training_record.json.gz").read_bytes()))


@pytest.mark.slow
def test_generate():
    line = [sys.executable, "-m", "explorer", "generate", "--model", "model", "--beams", "2"]
    result = subprocess.run(
        [*line, "--off", "decoder-positions"],
        input="赤いネコです。\r\n\r\nA black horse.\r\n".encode("utf-8-sig"),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        check=True,
    )
    assert result.stdout.decode().splitlines() == ["A red cat.", "", "黒いウマです。"]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("trace", ["赤いネコです。"]),
        ("changed", ["青いイヌです。", "--target", "A white pig.", "--off", "ffn", "--off", "cross.1.2"]),
        ("unmasked", ["A black horse.", "--off", "future-mask"]),
    ],
)
def test_a_trace_has_every_array_with_the_same_values(name, arguments):
    with np.load(f"{name}.npz") as file:
        old = dict(file)
    main(["trace", *arguments, "--model", "model", "--out", f"{name}.npz"])  # over its own earlier file
    new = np.load(f"{name}.npz")
    for array, values in old.items():
        assert new[array].dtype == values.dtype, array
        if values.dtype.kind == "f":
            np.testing.assert_allclose(new[array], values, atol=1e-4, rtol=1e-4, err_msg=array)
        else:
            np.testing.assert_array_equal(new[array], values, err_msg=array)


def test_export():
    for lang in ("en", "ja"):
        main(["export", "赤いネコです。", "--model", "model", "--lang", lang, "--out", "handout.html"])
        page = Path("handout.html").read_text(encoding="utf-8")
        assert f'<html lang="{lang}"' in page and "A red cat." in page


def test_evaluate(capsys):
    main(["evaluate", "dev.tsv", "--model", "model", "--variants"])
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == ["columns\tBLEU\tchrF\tsource text", "1→2\t100.0\t100.0\tclean"]
    assert "2→1\t-\t100.0\tclean" in lines and any(line.endswith("\thiragana") for line in lines)


def test_fetch_takes_a_folder_too(capsys):
    main(["fetch", "model"])
    assert "ready" in capsys.readouterr().out


def test_an_unfinished_run_resumes_with_its_original_file(recorded):
    main(["train", "pairs.tsv", "--out", "unfinished", *recorded["flags"]])
    resumed, whole = record("unfinished"), record("model")
    assert [point["step"] for point in resumed["points"]] == [point["step"] for point in whole["points"]]
    np.testing.assert_allclose(resumed["loss"], whole["loss"], atol=0.02)
    assert explorer.run(explorer.load("unfinished"), "赤いネコです。").text == "A red cat."


def test_an_unfinished_run_can_be_exported():
    main(["train", "pairs.tsv", "--export", "--state", "unfinished.state", "--out", "so-far"])
    assert record("so-far")["points"][-1]["step"] == 180


def test_a_finished_model_is_continued_with_every_flag():
    Path("watch.txt").write_text("赤いネコです。\n", encoding="utf-8")
    files = "--dev dev.tsv --watch watch.txt --from model --state elsewhere --out more"
    settings = (
        "--vocab 340 --layers 1 --heads 2 --d-model 32 --d-ffn 64 --steps 3 --warmup 1 --decay 0.5 "
        "--learning-rate 0.0001 --weight-decay 0.1 --dropout 0.1 --label-smoothing 0.05 "
        "--collapse-penalty 0.05 --reverse-share 0.5 --batch-tokens 400 --slices 2 --seed 1"
    )
    main(["train", "dev.tsv", *files.split(), *settings.split()])
    old, new = record("model"), record("more")
    assert new["version"] == 1 and new["points"][-1]["step"] == 203
    assert new["loss"][: len(old["loss"])] == old["loss"] and new["runs"][0] == old["runs"][0]
