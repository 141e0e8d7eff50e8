"""Two answers, besides raw attention, to "which token of the input mattered for this output token?"."""

import dataclasses
from typing import cast

import torch
from jaxtyping import Float
from torch import Tensor

from explorer.analysis.measures import attentions
from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.model.attention import MultiHeadAttention, concatenate
from explorer.model.axes import Vectors
from explorer.model.description import describe
from explorer.model.shapes import stack_of
from explorer.model.trace import stack_in
from explorer.model.variants.segments import SegmentedEmbedding

PerSource = Float[Tensor, " source"]


@torch.inference_mode()
def norm_weighted_attention(run: AnyRun, layer: int, step: int) -> PerSource:
    """The length of what each token adds: ‖Σ_heads weight × value × W_O‖ (Kobayashi et al., 2020)."""
    kind = describe(run.model.config).reading
    attention, block = (
        attentions(run.trace_at(step), kind)[layer],
        stack_of(run.model, run.last_side).layers[layer],
    )
    module = cast(MultiHeadAttention, block.cross_attention if kind == "cross" else block.self_attention)
    weights = attention.weights[:, run.rows[step], :, None]
    weighted = run.changes.silence(module.heads, weights * attention.values)
    return (concatenate(weighted) @ module.w_o.weight.T).norm(dim=-1)


@torch.inference_mode(False)
@torch.enable_grad()
def gradient_times_input(run: AnyRun, step: int) -> Float[Tensor, "source d_model"]:
    """Each input embedding times the gradient, there, of the output token's log-probability."""
    words = stack_in(run.trace_at(step), run.first_side).embedding.scaled.clone().requires_grad_()
    vectors = _first_stack(run, step, words)
    if isinstance(run, Run):
        vectors = run.model.decode(run.trace_at(step).decoder_ids.clone(), vectors, run.changes).output
    logits = run.logits_of(vectors[run.rows[step], None])[0]
    log_probability = logits.log_softmax(-1)[run.output_ids[step]]
    if not log_probability.requires_grad:  # with cross-attention off, the source is never read
        return torch.zeros_like(words)
    (gradient,) = torch.autograd.grad(log_probability, words, materialize_grads=True)
    return gradient * words.detach()


def _first_stack(run: AnyRun, step: int, words: Vectors) -> Vectors:
    """Its output, with these vectors in place of the tokens' embeddings."""
    stack, embedding = (
        stack_of(run.model, run.first_side),
        stack_in(run.trace_at(step), run.first_side).embedding,
    )
    x = words if embedding.positions is None else words + embedding.positions.clone()
    if isinstance(stack.embedding, SegmentedEmbedding):
        x = stack.embedding.norm(x + stack.embedding.segment_table[0], run.changes).output
    return stack.read(dataclasses.replace(embedding, output=x), run.changes).output
