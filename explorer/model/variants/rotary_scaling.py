"""Scaled rotary positions (Llama 3.1 and later): the slow pairs are slowed further, for longer texts."""

import math

from jaxtyping import Float

from explorer.model.backend import Tensor
from explorer.model.config import RotaryScaling

PerPair = Float[Tensor, " pair"]


def speed_shares(speeds: PerPair, scaling: RotaryScaling) -> PerPair:
    """Return the share of its speed that each pair keeps: all if it is fast, and 1 / factor if it is slow."""
    turns = speeds * scaling.original_length / math.tau  # over a text of that length
    fastness = ((turns - scaling.slow_turns) / (scaling.fast_turns - scaling.slow_turns)).clip(0, 1)
    return fastness + (1 - fastness) / scaling.factor
