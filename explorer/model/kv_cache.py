"""The KV cache: the keys and values of earlier tokens, which a later step need not compute again."""

from typing import NamedTuple

from explorer.model.axes import KeyVectors
from explorer.model.backend import xp
from explorer.model.trace import AttentionTrace, StackTrace


class KeyValues(NamedTuple):
    keys: KeyVectors
    values: KeyVectors

    def after(self, cached: "KeyValues | None") -> "KeyValues":
        """Return the cached rows, followed by these."""
        if cached is None:
            return self
        keys, values = (xp.concatenate(rows, -2) for rows in zip(cached, self, strict=True))
        return KeyValues(keys, values)


class LayerCache(NamedTuple):
    self_attention: KeyValues | None = None
    cross_attention: KeyValues | None = None


Cache = tuple[LayerCache, ...]


def cache_of(stack: StackTrace) -> Cache:
    """Return the cache that this pass leaves for the next step."""

    def kept(attention: AttentionTrace | None) -> KeyValues | None:
        return KeyValues(attention.keys, attention.values) if attention else None

    return tuple(LayerCache(kept(one.self_attention), kept(one.cross_attention)) for one in stack.layers)


def tokens_in(cache: Cache | None) -> int:
    return cache[0].self_attention.keys.shape[-2] if cache and cache[0].self_attention else 0
