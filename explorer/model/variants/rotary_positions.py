"""Rotary positions (Llama, Qwen): Q and K turn by their position, so a score depends on the distance."""

from explorer.model.axes import HeadVectors
from explorer.model.backend import xp
from explorer.model.config import Config
from explorer.model.variants.rotary_scaling import PerPair, speed_shares


def plain_speeds(config: Config) -> PerPair:
    """Return each pair's angle per position, in radians: 1 / base^(2i / d_head)."""
    return 1 / config.rotary_base ** (xp.arange(0, config.d_head, 2, dtype=xp.float32) / config.d_head)


def speeds(config: Config) -> PerPair:
    """Return the angles per position that this model uses, after any scaling."""
    plain = plain_speeds(config)
    return plain * speed_shares(plain, config.rotary_scaling) if config.rotary_scaling else plain


def rotate(
    queries: HeadVectors, keys: HeadVectors, first: int, config: Config
) -> tuple[HeadVectors, HeadVectors]:
    """Return both with each pair (a, b) turned into (a cos − b sin, b cos + a sin).

    Dimensions i and i + d_head/2 are a pair. `first` is the position of the first token.
    """
    positions = xp.arange(first, first + queries.shape[-2], dtype=xp.float32)
    angles = xp.as_tensor(positions[:, None] * speeds(config), device=queries.device)
    cos, sin, half = xp.cos(angles), xp.sin(angles), config.d_head // 2

    def turned(x: HeadVectors) -> HeadVectors:
        a, b = x[..., :half], x[..., half:]
        return xp.concatenate([a * cos - b * sin, b * cos + a * sin], -1)

    return turned(queries), turned(keys)
