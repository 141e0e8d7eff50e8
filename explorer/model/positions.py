"""The positional encoding (section 3.5 of the paper)."""

from functools import lru_cache

import torch

from explorer.model.axes import Positions


@lru_cache(maxsize=256)
def sinusoids(first: int, count: int, d_model: int) -> Positions:
    """sin and cos of position / 10000^(2i / d_model), for `count` positions from `first`.

    The paper interleaves sines and cosines; here all the sines come first. The values are the same.
    """
    positions = torch.arange(first, first + count, dtype=torch.float64)
    wavelengths = 10000 ** (torch.arange(0, d_model, 2, dtype=torch.float64) / d_model)
    angles = positions[:, None] / wavelengths
    return torch.cat([angles.sin(), angles.cos()], -1)[:, :d_model].float()
