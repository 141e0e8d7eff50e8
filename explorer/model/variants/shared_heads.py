"""Shared keys and values (Llama, Qwen): each group of query heads uses one head's keys and values."""

from jaxtyping import Float

from explorer.model.axes import KeyVectors
from explorer.model.backend import Tensor


def repeat_heads(shared: Float[Tensor, "*batch shared key d_head"], heads: int) -> KeyVectors:
    """Return a copy for each query head, so that the trace reads as in any other model."""
    group = heads // shared.shape[-3]
    return shared[..., [head // group for head in range(heads)], :, :]
