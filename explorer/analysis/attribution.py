"""Two answers, besides raw attention, to "which source token mattered for this output token?"."""

import dataclasses
from typing import cast

import torch
from jaxtyping import Float
from torch import Tensor

from explorer.model.attention import MultiHeadAttention, concatenate
from explorer.running.runs import Run

PerSource = Float[Tensor, " source"]


@torch.inference_mode()
def norm_weighted_attention(run: Run, layer: int, step: int) -> PerSource:
    """The length of what each source token adds: ‖Σ_heads weight × value × W_O‖ (Kobayashi et al., 2020)."""
    attention = run.trace_at(step).decoder.layers[layer].cross_attention
    module = cast(MultiHeadAttention, run.model.decoder.layers[layer].cross_attention)
    weighted = run.changes.silence(module.heads, attention.weights[:, step, :, None] * attention.values)
    return (concatenate(weighted) @ module.w_o.weight.T).norm(dim=-1)


@torch.inference_mode(False)
@torch.enable_grad()
def gradient_times_input(run: Run, step: int) -> Float[Tensor, "source d_model"]:
    """Each source embedding times the gradient, there, of the output token's log-probability."""
    model, trace = run.model, run.trace_at(step)
    embedding = trace.encoder.embedding
    words = embedding.scaled.clone().requires_grad_()
    placed = words if embedding.positions is None else words + embedding.positions.clone()
    memory = model.encoder.read(dataclasses.replace(embedding, output=placed), run.changes).output
    hidden = model.decode(trace.decoder_ids.clone(), memory, run.changes).output[step]
    log_probability = model.logits(hidden).log_softmax(-1)[run.output_ids[step]]
    if not log_probability.requires_grad:  # with cross-attention off, the source is never read
        return torch.zeros_like(words)
    (gradient,) = torch.autograd.grad(log_probability, words, materialize_grads=True)
    return gradient * words.detach()
