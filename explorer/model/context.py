"""What a block is given besides its input: what it may look at, and what earlier steps have left."""

from typing import NamedTuple

import torch

from explorer.model.axes import KeyVectors, Mask, Memory, ScoreBias


class Sight(NamedTuple):
    """How one attention sees its keys."""

    mask: Mask | None = None
    position_bias: ScoreBias | None = None  # none in the paper


class Context(NamedTuple):
    """The same for every layer of a stack."""

    own: Sight  # for self-attention
    source: Sight  # for cross-attention
    memory: Memory | None


class KeyValues(NamedTuple):
    keys: KeyVectors
    values: KeyVectors

    def followed_by(self, new: "KeyValues") -> "KeyValues":
        return KeyValues(torch.cat([self.keys, new.keys], -2), torch.cat([self.values, new.values], -2))


class LayerCache(NamedTuple):
    """What a layer need not compute again when one more token arrives."""

    self_attention: KeyValues | None = None
    cross_attention: KeyValues | None = None


Cache = tuple[LayerCache, ...]
NOTHING_YET = LayerCache()


def tokens_in(cache: Cache | None) -> int:
    return cache[0].self_attention.keys.shape[-2] if cache and cache[0].self_attention else 0
