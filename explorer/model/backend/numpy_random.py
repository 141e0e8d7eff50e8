"""The random weights that torch makes from a seed, in NumPy.

A training record keeps only the seed of the weights that it began with, so both must draw the same numbers.
"""

import math
import random
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

STATE_WORDS = 624  # of the Mersenne Twister
BLOCK = 16  # torch turns uniform numbers into normal ones this many at a time


class Generator:
    """Python's Mersenne Twister is torch's too. Only the way from a seed to its first state differs."""

    def manual_seed(self, seed: int) -> Self:
        state = [seed % 2**32]
        for n in range(1, STATE_WORDS):
            state.append((1812433253 * (state[-1] ^ state[-1] >> 30) + n) % 2**32)
        self.twister = random.Random()
        self.twister.setstate((3, (*state, STATE_WORDS), None))
        return self

    def uniform(self, count: int) -> Array:
        """Return numbers from 0 to 1, each made of the low 24 bits of one word."""
        words = np.frombuffer(self.twister.randbytes(4 * count), "<u4")
        return (words % 2**24).astype(np.float32) / 2**24


def zeros_(values: Array) -> None:
    values[...] = 0


def xavier_uniform_(matrix: Array, gain: float, generator: Generator) -> None:
    bound = gain * math.sqrt(6 / sum(matrix.shape))
    matrix[...] = (2 * generator.uniform(matrix.size).reshape(matrix.shape) - 1) * bound


def normal_(values: Array, std: float, generator: Generator) -> None:
    """Fill at least `BLOCK` values. Where the last block is not full, its numbers are drawn again."""
    flat, whole = values.reshape(-1), values.size - values.size % BLOCK
    flat[:whole] = std * _box_muller(generator.uniform(values.size)[:whole])
    if whole < values.size:
        flat[-BLOCK:] = std * _box_muller(generator.uniform(BLOCK))[: values.size]


def _box_muller(uniform: Array) -> Array:
    first, second = uniform.reshape(-1, 2, BLOCK // 2).swapaxes(0, 1)
    radius, angle = np.sqrt(-2 * np.log(1 - first)), math.tau * second
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)], -1).reshape(-1)
