"""The tensor shapes in the annotations are true, and `describe` is true of the models that get built."""

import importlib
import sys
from unittest.mock import patch

import pytest
import torch
from jaxtyping import TypeCheckError, install_import_hook

import explorer
from explorer.model import Config
from explorer.model.description import describe
from explorer.model.shapes import stack_of
from explorer.model.untrained import untrained_model

CHECKED = ["explorer.model", "explorer.inference.decoding"]
CHECKED += [f"explorer.analysis.{name}" for name in ("attribution", "lens", "measures")]
FAMILIES = ["marian-separate", "t5-flan", "gpt2", "llama", "llama-tied", "qwen2", "qwen3", "llama3", "bert"]
TEXT = "the dog [MASK] a red fish."


@pytest.fixture
def checked():
    """Imports afresh, with every call checked. Other tests keep the unchecked, quicker modules."""

    def ours():
        return [name for name in sys.modules if name.partition(".")[0] == "explorer"]

    unchecked = {name: sys.modules.pop(name) for name in ours()}
    with install_import_hook(CHECKED, "beartype.beartype"), patch.object(sys, "dont_write_bytecode", True):
        yield importlib.import_module
    for name in ours():
        del sys.modules[name]
    sys.modules.update(unchecked)


def test_every_annotated_shape_holds(checked, tiny_folder):
    api, batch = checked("explorer"), checked("explorer.inference.batch")
    for name in FAMILIES:
        checkpoint = api.load(tiny_folder(name))
        parts = checked("explorer.model.description").describe(checkpoint.model.config).parts
        result = api.run(checkpoint, TEXT, temperature=1, max_tokens=3)
        api.run(checkpoint, TEXT, off=parts, max_tokens=3)
        sources = [checkpoint.source.encode(text) for text in (TEXT, TEXT, "a [MASK].")]
        assert len(batch.generate_all(checkpoint, sources, limit=3)) == 3
        if result.run.shape != "encoder-only":
            api.run(checkpoint, TEXT, beams=2, off="decoder.1.2", max_tokens=3)
        if result.run.shape == "encoder-decoder":
            attribution, measures = (checked(f"explorer.analysis.{n}") for n in ("attribution", "measures"))
            checked("explorer.inference.gradients").gradient_times_input(result.run, 1)
            parameters = checked("explorer.inference.parameters").Parameters(checkpoint.model)
            attribution.norm_weighted_attention(result.run, parameters, 0, 1)
            checked("explorer.analysis.lens").logit_lens(result.run, 1)
            measures.similarity(result.run.trace.encoder.output)


def test_a_wrong_shape_is_caught(checked):
    attention = checked("explorer.model.attention").attention
    queries, keys = torch.ones(2, 3, 4), torch.ones(2, 5, 4)
    assert attention(queries, keys, keys, 2.0, None).weights.shape == (2, 3, 5)
    with pytest.raises(TypeCheckError):  # torch alone would broadcast the one head
        attention(queries, keys[:1], keys[:1], 2.0, None)


@pytest.mark.parametrize("name", FAMILIES)
def test_the_description_matches_the_model(name, tiny_folder):
    checkpoint = explorer.load(tiny_folder(name))
    description, trace = describe(checkpoint.model.config), explorer.run(checkpoint, TEXT, max_tokens=3).trace
    assert description.sides == tuple(side for side in ("encoder", "decoder") if hasattr(trace, side))
    heads = []
    for stack in description.stacks:
        blocks, recorded = stack_of(checkpoint.model, stack.side).layers, getattr(trace, stack.side)
        assert len(blocks) == len(recorded.layers) == stack.layers
        assert stack.final_norm == (recorded.final_norm is not None)
        assert stack.embedding_norm == hasattr(recorded.embedding, "norm")
        names = [sublayer.name + suffix for sublayer in stack.sublayers for suffix in ("", "_norm")]
        assert names == [name for name, _ in blocks[0].named_children()]
        for sublayer in (sublayer for sublayer in stack.sublayers if sublayer.attention):
            assert sublayer.causal == bool(
                getattr(recorded.layers[0], sublayer.name).masked_scores.isinf().any()
            )
            heads += [head for block in blocks for head in getattr(block, sublayer.name).heads]
    assert tuple(heads) == description.all_heads


def test_the_papers_model_has_no_part_from_a_variant(bundled):
    assert not any("variants" in type(module).__module__ for module in bundled.model.modules())


@pytest.mark.parametrize("layers", [(1, 1), (0, 1), (1, 0)])
def test_an_untrained_model_is_tied_and_every_weight_learns(layers):
    model, ids = untrained_model(Config(11, 11, 8, 4, 16, 2, *layers), seed=0), torch.tensor([[1, 2, 3]])
    assert all(
        stack_of(model, side).embedding.table is model.linear.weight for side in describe(model.config).sides
    )
    model(*[ids] * sum(layers)).logits.square().sum().backward()
    assert all(parameter.grad is not None for parameter in model.parameters())
