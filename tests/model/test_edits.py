"""An `Edit` gives what a hook that makes the same change gives on `transformers`."""

import pytest
import torch
from torch.testing import assert_close

import explorer
from explorer.inference import any_shape
from explorer.inference.runs import Settings
from explorer.model import Edit
from explorer.model.description import describe
from explorer.model.trace import named_tensors
from tests import tiny
from tests.conftest import SENTENCE, refusal

# Our activation; the module of the reference that it leaves, or enters.
PLACES = [
    ("encoder.output", "model.encoder.layers.2", "leaves"),
    ("encoder.1.output", "model.encoder.layers.1", "leaves"),
    ("encoder.0.ffn.hidden", "model.encoder.layers.0.fc2", "enters"),
    ("decoder.0.ffn.output", "model.decoder.layers.0.fc2", "leaves"),
    ("decoder.1.self_attention.output", "model.decoder.layers.1.self_attn.out_proj", "leaves"),
    ("decoder.2.cross_attention.output", "model.decoder.layers.2.encoder_attn.out_proj", "leaves"),
]


@pytest.fixture(scope="module")
def reference(bundled):
    return tiny.reference(bundled.folder)[0]


@pytest.mark.parametrize(("name", "theirs", "way"), PLACES)
@pytest.mark.parametrize("kind", ["steer", "patch", "clamp"])
def test_an_edit_equals_a_hook(cats, reference, name, theirs, way, kind):
    width = dict(named_tensors(cats.trace))[name].shape[-1]
    vector = torch.randn(width, generator=torch.Generator().manual_seed(0)) / 2
    edit = {
        "steer": Edit(name, tuple(vector.tolist()), add=True),
        "patch": Edit(name, tuple(vector.tolist()), token=2),
        "clamp": Edit(name, 9.0, unit=7),
    }[kind]

    def changed(x):
        x = x.clone()
        if kind == "steer":
            x += vector
        elif kind == "patch":
            x[:, 2] = vector
        else:
            x[..., 7] = 9
        return x

    run = any_shape.run(cats.checkpoint, SENTENCE, Settings(edits=(edit,), max_tokens=8))
    module = reference.get_submodule(theirs)
    if way == "enters":
        hook = module.register_forward_pre_hook(lambda _, inputs: changed(inputs[0]))
    else:
        hook = module.register_forward_hook(lambda _module, _inputs, output: changed(output))
    with hook, torch.no_grad():
        ids = (torch.tensor(one)[None] for one in (run.trace.source_ids, run.trace.decoder_ids))
        logits = reference(next(ids), decoder_input_ids=next(ids)).logits[0]
    assert_close(run.trace.logits, logits.numpy(), atol=1e-4, rtol=0)
    # The steps, which use the KV cache, made the same change at the same token.
    logits[:, cats.checkpoint.generation.banned_ids] = -torch.inf
    assert list(run.output_ids) == logits.argmax(-1).tolist()


@pytest.mark.parametrize("model", ["marian", "t5-flan", "gpt2", "qwen3", "bert"])
def test_every_listed_activation_can_be_replaced(model, tiny_folder):
    checkpoint = explorer.load(tiny_folder(model))
    for name in describe(checkpoint.config).activations:
        run = any_shape.run(checkpoint, "the dog [MASK].", Settings(edits=(Edit(name, 0.5),), max_tokens=2))
        assert (dict(named_tensors(run.trace))[name] == 0.5).all(), name


def test_an_unknown_activation_is_refused(bundled):
    settings = Settings(edits=(Edit("encoder.9.output", 0.0),))
    assert "encoder.9.output" in str(refusal(any_shape.run, bundled, SENTENCE, settings))
