"""Rotary positions (Llama, Qwen): Q and K turn by their position, so a score depends on the distance."""

from functools import lru_cache

import torch
from jaxtyping import Float
from torch import Tensor

from explorer.model.attention import LookedAt, MultiHeadAttention
from explorer.model.axes import HeadVectors, KeyVectors, Vectors
from explorer.model.config import Config
from explorer.model.context import KeyValues
from explorer.model.interventions import POSITIONS, Interventions
from explorer.model.variants.rotary_scaling import PerPair, speed_shares

PerDimension = Float[Tensor, "token d_head"]


def plain_speeds(config: Config) -> PerPair:
    """Each pair's angle per position, in radians: 1 / base^(2i / d_head)."""
    return 1 / config.rotary_base ** (torch.arange(0, config.d_head, 2) / config.d_head)


def speeds(config: Config) -> PerPair:
    """The angles per position that this model uses."""
    plain = plain_speeds(config)
    return plain * speed_shares(plain, config.rotary_scaling) if config.rotary_scaling else plain


@lru_cache(maxsize=16)
@torch.inference_mode(False)  # what is cached may later serve a pass with gradients
def turns(first: int, count: int, config: Config) -> tuple[PerDimension, PerDimension]:
    """cos and ∓sin of position × speed. Dimensions i and i + d_head/2 share an angle."""
    angles = torch.arange(first, first + count)[:, None] * speeds(config)
    return torch.cat([angles.cos(), angles.cos()], -1), torch.cat([-angles.sin(), angles.sin()], -1)


def rotate(x: HeadVectors, first: int, config: Config) -> HeadVectors:
    """Each pair (a, b) becomes (a cos − b sin, b cos + a sin)."""
    *_, count, d_head = x.shape
    cos, sin = turns(first, count, config)
    partners = x.roll(d_head // 2, -1)
    return x * cos.to(x) + partners * sin.to(x)


class RotaryAttention(MultiHeadAttention):
    def project(
        self, x: Vectors, y: LookedAt, earlier: KeyValues | None, changes: Interventions
    ) -> tuple[HeadVectors, KeyVectors, KeyVectors]:
        queries, keys, values = super().project(x, y, None, changes)
        if changes.keeps(POSITIONS[self.kind]):
            first = earlier.keys.shape[-2] if earlier else 0
            queries = rotate(queries, first, self.config)
            keys = rotate(keys, first, self.config)
        if earlier:
            keys, values = earlier.followed_by(KeyValues(keys, values))
        return queries, keys, values
