"""A missing, damaged or foreign checkpoint gets one clear line."""

import json
import shutil

import pytest
import safetensors.torch
import torch

import explorer
from tests.conftest import refusal


@pytest.fixture
def copy(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder("marian"), tmp_path / "モデル")


def test_a_folder_with_a_japanese_name_opens(copy):
    assert explorer.load(str(copy)).name == "モデル"


def test_a_missing_folder(tmp_path):
    assert refusal(explorer.load, str(tmp_path / "nowhere")).key == "no_folder"


@pytest.mark.parametrize(
    "file", ["config.json", "model.safetensors", "source.spm", "target.spm", "vocab.json"]
)
@pytest.mark.parametrize("damage", ["missing", "empty", "cut"])
def test_each_damaged_file_is_named(copy, file, damage):
    path = copy / file
    if damage == "missing":
        path.unlink()
    else:
        path.write_bytes(b"" if damage == "empty" else path.read_bytes()[:101])
    assert file in str(refusal(explorer.load, copy))


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"model_type": "bart"}, "unsupported_family"),
        ({"d_model": 32}, "wrong_shape"),
        ({"encoder_layers": 3}, "missing_tensor"),
        ({"encoder_layers": 1}, "unknown_tensor"),
        ({"d_model": "wide"}, "damaged_settings"),
        ({"activation_function": "tanh"}, "unsupported_variant"),
    ],
)
def test_a_config_that_does_not_fit(copy, change, key):
    path = copy / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    problem = refusal(explorer.load, copy)
    assert problem.key == key
    assert ("Marian, T5, Flan-T5" in str(problem)) == (key == "unsupported_family")


def test_weights_that_are_not_numbers(copy):
    tensors = safetensors.torch.load((copy / "model.safetensors").read_bytes())
    tensors["final_logits_bias"][0, 3] = torch.nan
    safetensors.torch.save_file(tensors, copy / "model.safetensors")
    assert refusal(explorer.load, copy).key == "not_finite"


def test_a_pickle_may_hold_only_tensors(copy):
    (copy / "model.safetensors").unlink()
    torch.save({"weights": copy}, copy / "pytorch_model.bin")  # a Path: harmless, but not a tensor
    assert refusal(explorer.load, copy).key == "damaged_file"
