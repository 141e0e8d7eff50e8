"""The lesson needs neither torch nor a server, and its numbers are then the same."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from tests.conftest import ROOT
from tests.model import without_torch

FAMILIES = ["marian-separate", "t5", "t5-flan", "gpt2", "llama3", "qwen3", "bert"]


@pytest.fixture(scope="module")
def folders(tiny_folder):
    return [str(tiny_folder(name)) for name in FAMILIES]


@pytest.fixture(scope="module")
def without(folders, tmp_path_factory):
    out = tmp_path_factory.mktemp("without") / "results.pickle"
    line = [sys.executable, "-W", "error::RuntimeWarning", "-m", without_torch.__name__, out, *folders]
    subprocess.run(line, cwd=ROOT, check=True, timeout=600)
    return pickle.loads(out.read_bytes())


def test_every_output_and_number_equals_torchs(without, folders):
    with_torch = without_torch.results(folders)
    assert with_torch["bundled-questions"][0] == "京都"
    for name, (text, arrays) in without[0].items():
        assert text == with_torch[name][0] and arrays.keys() == with_torch[name][1].keys(), name
        for path, array in arrays.items():
            theirs = with_torch[name][1][path]
            tolerance = 1e-3 if name == "unscaled" else 1e-4  # without the division, every error grows
            np.testing.assert_allclose(array, theirs, 0, tolerance, err_msg=f"{name}: {path}", strict=True)


def test_every_screen_is_drawn_but_the_gradients(without):
    refused = {link: problem for link, problem in without[1].items() if problem}
    assert len(without[1]) > 250
    assert {(dict(link).get("experiment"), key) for link, key in refused.items()} == {
        ("attribution", "needs_the_app")
    }
