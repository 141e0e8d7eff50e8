"""Similarity, entropy, and what a head tends to do."""

import math

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional

from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.model.axes import Scores, Vectors
from explorer.model.interventions import AttentionKind
from explorer.model.trace import AnyTrace, AttentionTrace, stack_in


def similarity(vectors: Vectors) -> Float[Tensor, "*batch token token"]:
    """Cosine similarity; 0 for a vector of zeros."""
    unit = functional.normalize(vectors, dim=-1)
    return unit @ unit.mT


def nearest(table: Float[Tensor, "vocab d_model"], token_id: int, count: int) -> list[tuple[int, float]]:
    """By cosine. A vector of zeros has no direction, so it neither has neighbours nor is one."""
    lengths = table.norm(dim=-1)
    if lengths[token_id] == 0:
        return []
    cosines = table @ table[token_id] / (lengths * lengths[token_id])
    candidates = lengths > 0
    candidates[token_id] = False
    best = cosines.where(candidates, -math.inf).topk(min(count, int(candidates.sum())))
    return list(zip(best.indices.tolist(), best.values.tolist(), strict=True))


def entropy(probabilities: Float[Tensor, "*batch choice"]) -> Float[Tensor, "*batch"]:
    """In bits. A probability of 0 adds 0."""
    return torch.special.entr(probabilities).sum(-1) / math.log(2)


def attentions(trace: AnyTrace, kind: AttentionKind) -> list[AttentionTrace]:
    """One kind of attention in every layer."""
    layers = stack_in(trace, "encoder" if kind == "encoder" else "decoder").layers
    return [getattr(layer, "cross_attention" if kind == "cross" else "self_attention") for layer in layers]


def input_attention(run: AnyRun) -> Float[Tensor, "layer head token token"]:
    """Self-attention among the tokens of the input, with NaN where the mask hides a key."""
    own = slice(len(run.source_ids))
    layers = attentions(run.trace if isinstance(run, Run) else run.trace_at(0), run.first_side)
    return torch.stack(
        [
            one.weights[:, own, own].masked_fill(one.masked_scores[:, own, own].isinf(), math.nan)
            for one in layers
        ]
    )


def head_roles(weights: Scores, kind: AttentionKind) -> dict[str, Float[Tensor, " head"]]:
    """From 0 to 1: the mean weight on a certain key, or for `spread`, entropy over its maximum."""
    queries, keys = weights.shape[-2:]
    rows = slice(1 if kind == "decoder" and queries > 1 else 0, None)  # the first row has no choice
    visible = (
        torch.arange(1, queries + 1)
        if kind == "decoder" and not weights.triu(1).any()
        else torch.full((queries,), keys)
    )
    roles = {"spread": (entropy(weights) / visible.clamp(min=2).log2())[..., rows].mean(-1)}
    if kind != "cross":
        roles["previous"] = weights.diagonal(-1, -2, -1).sum(-1) / max(queries - 1, 1)
        roles["self"] = weights.diagonal(0, -2, -1)[..., rows].mean(-1)
    if kind == "decoder":
        roles["start"] = weights[..., rows, 0].mean(-1)
    else:
        roles["end"] = weights[..., -1].mean(-1)
    return roles
