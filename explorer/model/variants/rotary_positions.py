"""Rotary positions (Llama, Qwen2): Q and K turn by their position, so a score depends on the distance."""

from functools import lru_cache

import torch
from jaxtyping import Float
from torch import Tensor

from explorer.model.attention import LookedAt, MultiHeadAttention
from explorer.model.axes import HeadVectors, KeyVectors, Vectors
from explorer.model.context import KeyValues
from explorer.model.interventions import POSITIONS, Interventions

PerDimension = Float[Tensor, "token d_head"]


@lru_cache(maxsize=16)
@torch.inference_mode(False)  # what is cached may later serve a pass with gradients
def turns(first: int, count: int, d_head: int, base: float) -> tuple[PerDimension, PerDimension]:
    """cos and ∓sin of position / base^(2i / d_head). Dimensions i and i + d_head/2 share an angle."""
    speeds = 1 / base ** (torch.arange(0, d_head, 2) / d_head)
    angles = torch.arange(first, first + count)[:, None] * speeds
    return torch.cat([angles.cos(), angles.cos()], -1), torch.cat([-angles.sin(), angles.sin()], -1)


def rotate(x: HeadVectors, first: int, base: float) -> HeadVectors:
    """Each pair (a, b) becomes (a cos − b sin, b cos + a sin)."""
    *_, count, d_head = x.shape
    cos, sin = turns(first, count, d_head, base)
    partners = x.roll(d_head // 2, -1)
    return x * cos.to(x) + partners * sin.to(x)


class RotaryAttention(MultiHeadAttention):
    def project(
        self, x: Vectors, y: LookedAt, earlier: KeyValues | None, changes: Interventions
    ) -> tuple[HeadVectors, KeyVectors, KeyVectors]:
        queries, keys, values = super().project(x, y, None, changes)
        if changes.keeps(POSITIONS[self.kind]):
            first = earlier.keys.shape[-2] if earlier else 0
            queries = rotate(queries, first, self.config.rotary_base)
            keys = rotate(keys, first, self.config.rotary_base)
        if earlier:
            keys, values = earlier.followed_by(KeyValues(keys, values))
        return queries, keys, values
