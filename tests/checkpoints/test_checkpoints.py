"""A missing, damaged or foreign checkpoint gets one clear line."""

import json
import shutil

import pytest
import safetensors.torch
import torch

import explorer
from explorer import checkpoints
from explorer.checkpoints import bundled as bundled_models
from tests.conftest import from_hub, refusal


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
    assert ("Marian, T5, Flan-T5, mT5" in str(problem)) == (key == "unsupported_family")


def test_weights_that_are_not_numbers(copy):
    tensors = safetensors.torch.load((copy / "model.safetensors").read_bytes())
    tensors["final_logits_bias"][0, 3] = torch.nan
    safetensors.torch.save_file(tensors, copy / "model.safetensors")
    assert refusal(explorer.load, copy).key == "not_finite"


def test_a_pickle_may_hold_only_tensors(copy):
    (copy / "model.safetensors").unlink()
    torch.save({"weights": copy}, copy / "pytorch_model.bin")  # a Path: harmless, but not a tensor
    assert refusal(explorer.load, copy).key == "damaged_file"


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("gpt2", "tokenizer.json"),
        ("gpt2-older", "merges.txt"),
        ("llama-older", "tokenizer.model"),
        ("mt5", "spiece.model"),
        ("bert-older", "vocab.txt"),
        ("bert-japanese", "vocab.txt"),
    ],
)
def test_a_damaged_tokenizer_is_named(tiny_folder, tmp_path, name, file):
    folder = shutil.copytree(tiny_folder(name), tmp_path / name)
    (folder / file).write_bytes(b"cut short {")
    assert file in str(refusal(explorer.load, folder))


def test_functional_call_runs_with_the_parameters_that_it_is_given(copy):
    model, ids = explorer.load(copy).model, torch.tensor([3, 4, 5])
    changed = {name: tensor * 1.5 for name, tensor in model.named_parameters()}
    logits = torch.func.functional_call(model, changed, (ids, ids)).logits
    assert not torch.allclose(logits, model(ids, ids).logits, atol=0.1)
    for parameter in model.parameters():
        parameter *= 1.5
    torch.testing.assert_close(logits, model(ids, ids).logits)


@pytest.mark.parametrize("model_type", ["marian", "marian_ablated"])
def test_parts_that_were_left_out_stay_out(copy, model_type):
    path = copy / "config.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"model_type": model_type, "left_out": ["ffn"]})
    )
    assert explorer.run(explorer.load(copy), "the cat").run.settings.off == {"ffn"}


def test_bundled_names(copy, monkeypatch):
    assert explorer.load("bundled").folder == explorer.load().folder
    monkeypatch.setattr(bundled_models, "PRETRAINED", copy.parent)
    folder = copy.rename(copy.with_name("small"))
    assert (explorer.load("bundled-small").name, checkpoints.folder_of("bundled-small")) == (
        "bundled-small",
        folder,
    )
    assert "bundled-small" in str(refusal(explorer.load, "bundled-large"))
    monkeypatch.chdir(folder.parent)
    assert explorer.load(folder.rename("bundled").name).model.config.d_model == 16  # a folder wins


@pytest.mark.parametrize(
    ("name", "tasks", "begins"),
    [
        ("marian", ["translate"], "{text}"),
        ("t5", ["question", "translate"], "question: {question} context: {passage}"),
        ("t5-flan", ["question", "translate"], "Read this"),
        ("mt5", ["translate"], "{text}"),
        ("gpt2", ["continue"], "{text}"),
        ("qwen3", ["continue", "chat"], "{text}"),
        ("qwen2", ["continue"], "{text}"),
        ("bert", ["fill"], "{text}"),
    ],
)
def test_each_family_declares_its_tasks(tiny_folder, name, tasks, begins):
    declared = explorer.load(tiny_folder(name)).tasks
    assert list(declared) == tasks and declared[tasks[0]].startswith(begins)
    assert declared == checkpoints.declared_tasks(tiny_folder(name))


def test_a_folders_own_prompt_is_data(copy):
    def with_prompt(prompt):
        path, own = copy / "config.json", {"task_specific_params": {"question": {"prompt": prompt}}}
        path.write_text(json.dumps(json.loads(path.read_text()) | own))
        return copy

    tasks = checkpoints.declared_tasks(with_prompt("{question.upper}{0} {{question}}？{passage} }"))
    assert list(tasks) == ["question", "translate"]
    assert tasks["question"].format(question="Q", passage="P") == "{question.upper}{0} {Q}？P }"
    for prompt in ("{question}", 3):
        assert refusal(explorer.load, with_prompt(prompt)).key == "bad_prompt"


@pytest.mark.slow
def test_t5_reads_alike_from_either_tokenizer_file(tmp_path):
    both = from_hub("google-t5/t5-small")
    for file in ("config.json", "model.safetensors", "spiece.model"):
        (tmp_path / file).symlink_to(both.folder / file)
    older = explorer.load(tmp_path).source
    assert older.size == both.source.size == 32100
    for text in (" The café’s   3 tables are ﬁne,\n猫 said. ", "3~4 m² </s> <extra_id_0> <unk>"):
        assert older.encode(text) == both.source.encode(text)
        assert older.text_labels(text) == both.source.text_labels(text)
        assert older.decode(older.encode(text)) == both.source.decode(older.encode(text))
