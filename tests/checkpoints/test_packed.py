"""The files that a browser opens give the very models that the app has."""

import json
import subprocess
import sys

import numpy as np
import pytest

from explorer import checkpoints
from explorer.checkpoints.packed import WEIGHTS, load_packed, pack
from explorer.errors import Problem
from tests.conftest import ROOT, SENTENCE

NOT_IN_A_BROWSER = "torch safetensors sentencepiece tokenizers google huggingface_hub filelock tqdm pandas"
TRANSLATING = """
import pathlib, sys
sys.modules.update(dict.fromkeys(sys.argv[3].split()))
from explorer.checkpoints.packed import load_packed
from explorer.inference import runs
import explorer.tasks, explorer.files.tables
checkpoint = load_packed("bundled", pathlib.Path(sys.argv[1]))
print(list(runs.run(checkpoint, sys.argv[2], runs.Settings()).output_ids))
"""


def written(name, folder):
    for file, data in pack(name).items():
        (folder / file).write_bytes(data)
    return folder


@pytest.mark.parametrize("name", checkpoints.bundled_folders())
def test_a_packed_model_equals_the_bundled_one(name, tmp_path):
    ours, packed = checkpoints.load(name), load_packed(name, written(name, tmp_path))
    for part in ("name", "family", "config", "generation", "tasks", "record", "parameter_count"):
        assert getattr(packed, part) == getattr(ours, part)
    for key, tensor in ours.model.state_dict().items():
        assert np.array_equal(packed.model.state_dict()[key], tensor)
    for side in ("encoder", "decoder"):
        assert packed.tokenizer(side).tokens("ABC？ 猫") == ours.tokenizer(side).tokens("ABC？ 猫")


def test_it_translates_with_no_compiled_package_but_numpy(cats, tmp_path):
    command = [sys.executable, "-c", TRANSLATING, written("bundled", tmp_path), SENTENCE, NOT_IN_A_BROWSER]
    assert json.loads(subprocess.check_output(command, cwd=ROOT)) == list(cats.output_ids)


def test_weights_that_were_cut_short_are_named(tmp_path):
    weights = written("bundled-tiny", tmp_path) / WEIGHTS
    weights.write_bytes(weights.read_bytes()[:-2])
    with pytest.raises(Problem, match=WEIGHTS):
        load_packed("bundled-tiny", tmp_path)
