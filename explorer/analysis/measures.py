"""Similarity, entropy, and a run's attention."""

import math

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, Vectors, directions, largest, lengths
from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.model.interventions import AttentionKind
from explorer.model.trace import AnyTrace, AttentionTrace, stack_in


def similarity(vectors: Vectors) -> Float[Array, "*batch token token"]:
    """Return the cosine of every pair of vectors; 0 for a vector of zeros."""
    unit = directions(vectors)
    return unit @ unit.mT


def cosines(vectors: Float[Array, "*batch width"], other: Float[Array, " width"]) -> Float[Array, "*batch"]:
    """Return each vector's cosine with `other`; 0 for a vector of zeros."""
    return vectors @ directions(other) / np.maximum(lengths(vectors), 1e-12)


def nearest(table: Float[Array, "vocab d_model"], token_id: int, count: int) -> list[tuple[int, float]]:
    """Return the ids and cosines of the nearest rows. A row of zeros neither has neighbours nor is one."""
    if not table[token_id].any():
        return []
    candidates = lengths(table) > 0
    candidates[token_id] = False
    likeness = np.where(candidates, cosines(table, table[token_id]), -np.inf)
    return [(one, float(likeness[one])) for one in largest(likeness, min(count, int(candidates.sum())))]


def entropy(probabilities: Float[Array, "*batch choice"]) -> Float[Array, "*batch"]:
    """Return the entropy in bits. A probability of 0 adds 0."""
    return (probabilities * -np.log2(np.where(probabilities > 0, probabilities, 1))).sum(-1) + 0.0


def attentions(trace: AnyTrace[Array], kind: AttentionKind) -> list[AttentionTrace[Array]]:
    """Return one kind of attention in every layer."""
    layers = stack_in(trace, "encoder" if kind == "encoder" else "decoder").layers
    return [getattr(layer, "cross_attention" if kind == "cross" else "self_attention") for layer in layers]


def input_attention(run: AnyRun) -> Float[Array, "layer head token token"]:
    """Return the self-attention among the tokens of the input, with NaN where the mask hides a key."""
    own = slice(len(run.source_ids))
    layers = attentions(run.trace if isinstance(run, Run) else run.trace_at(0), run.first_side)
    return np.stack(
        [
            np.where(np.isinf(one.masked_scores[:, own, own]), math.nan, one.weights[:, own, own])
            for one in layers
        ]
    )
