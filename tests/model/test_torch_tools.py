"""A loaded model is an ordinary torch module."""

import copy

import pytest
import torch
from torch import nn
from torch.func import functional_call
from torch.testing import assert_close

import explorer
from tests.conftest import SENTENCE


@pytest.fixture
def own():
    return explorer.load()


def test_a_hook_sees_every_step_and_can_change_the_output(own, cats):
    calls = []
    with own.model.decoder.layers[0].ffn.w_1.register_forward_hook(lambda *_: calls.append(1)):
        assert explorer.run(own, SENTENCE).text == cats.text
    assert len(calls) == len(cats.output_ids) + 1  # each step, and the pass that records the trace
    with own.model.decoder.layers[0].ffn.w_2.register_forward_hook(lambda _module, _inputs, out: out * 0):
        assert not explorer.run(own, SENTENCE).trace.decoder.layers[0].ffn.output.any()


def test_a_wrapped_module_is_the_one_that_runs(own, cats):
    class Doubled(nn.Module):
        def __init__(self, inner):
            super().__init__()
            self.inner = inner

        def forward(self, x):
            return 2 * self.inner(x)

    own.model.linear = Doubled(own.model.linear)
    result = explorer.run(own, SENTENCE)
    assert result.text == cats.text
    assert_close(result.trace.logits, 2 * cats.trace.logits, atol=1e-4, rtol=0)


def test_functional_call_uses_the_given_parameters(cats):
    model, ids = cats.checkpoint.model, (cats.trace.source_ids, cats.trace.decoder_ids)
    shifted = functional_call(model, {"linear.bias": model.linear.bias + 1}, ids).logits
    assert_close(shifted, cats.trace.logits + 1, atol=1e-4, rtol=0)


def test_it_can_be_copied_and_trained_with_its_table_still_tied(cats):
    model = copy.deepcopy(cats.checkpoint.model).requires_grad_()
    assert model.linear.weight is model.encoder.embedding.table is model.decoder.embedding.table
    assert sum(one.numel() for one in model.parameters()) == cats.checkpoint.parameter_count

    def loss():
        logits = model(cats.trace.source_ids, cats.trace.decoder_ids).logits
        return nn.functional.cross_entropy(logits, torch.tensor(cats.output_ids))

    before = loss()
    before.backward()
    torch.optim.SGD(model.parameters(), 0.001).step()
    assert loss() < before


def test_the_lesson_reads_the_trace_without_a_copy(cats):
    assert cats.trace.logits.data_ptr() == cats.run.trace.logits.ctypes.data
