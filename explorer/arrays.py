"""NumPy arrays as everything above the model holds them: their shapes, and a few functions NumPy lacks.

The axes are those of `model/axes.py`.
"""

import numpy as np
from jaxtyping import Float, Int, Shaped

Array = np.ndarray

Vector = Float[Array, " _"]
Matrix = Float[Array, "_ _"]

Ids = Int[Array, "*batch token"]
PerToken = Shaped[Array, "*batch token"]
Vectors = Float[Array, "*batch token d_model"]
Logits = Float[Array, "*batch token vocab"]
Scores = Float[Array, "*batch head token key"]
Choices = Float[Array, "*batch choice"]


def log_softmax(scores: Choices) -> Choices:
    shifted = scores - scores.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def softmax(scores: Choices) -> Choices:
    exponentials = np.exp(scores - scores.max(-1, keepdims=True))
    return exponentials / exponentials.sum(-1, keepdims=True)


def largest(values: Shaped[Array, " _"], count: int) -> list[int]:
    """Return the indices of the `count` largest values, largest first. Of equal ones, the earlier wins."""
    if count < 1:
        return []
    floor = np.partition(values, -count)[-count] if count < len(values) else -np.inf
    candidates = np.flatnonzero(values >= floor)
    return candidates[np.argsort(-values[candidates], kind="stable")][:count].tolist()


def lengths(vectors: Float[Array, "*batch width"]) -> Float[Array, "*batch"]:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def directions(vectors: Float[Array, "*batch width"]) -> Float[Array, "*batch width"]:
    """Return the vectors scaled to a length of 1. A vector of zeros stays as it is."""
    return vectors / np.maximum(lengths(vectors), 1e-12)[..., None]
