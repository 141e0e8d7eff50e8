"""The positional encoding (section 3.5 of the paper)."""

from functools import lru_cache

from explorer.model.axes import Positions
from explorer.model.backend import xp


@lru_cache(maxsize=256)
def sinusoids(first: int, count: int, d_model: int) -> Positions:
    """Return sin and cos of position / 10000^(2i / d_model), for `count` positions from `first`.

    The paper interleaves sines and cosines; here all the sines come first. The values are the same.
    """
    positions = xp.arange(first, first + count, dtype=xp.float64)
    wavelengths = 10000 ** (xp.arange(0, d_model, 2, dtype=xp.float64) / d_model)
    angles = positions[:, None] / wavelengths
    waves = xp.concatenate([xp.sin(angles), xp.cos(angles)], -1)
    return xp.as_tensor(waves[:, :d_model], dtype=xp.float32)
