"""Reshaping the next-token distribution before drawing from it."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, softmax
from explorer.errors import Problem
from explorer.inference.decoding.stepper import NextLogits


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.0  # 0 always takes the most probable token
    top_k: int = 0  # 0 keeps every token
    top_p: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not (0 <= self.temperature < math.inf and self.top_k >= 0 and 0 <= self.top_p <= 1):
            raise Problem("bad_sampling")

    def generator(self) -> Random:
        """Return Python's own generator, which gives the same numbers on a server and in a browser."""
        return Random(self.seed % 2**64)

    def choose(self, logits: Float[Array, "row vocab"], generator: Random) -> list[int]:
        """Return a token for each row: the one whose share of the line from 0 to 1 holds a random point."""
        if self.temperature == 0 or len(logits) == 0:
            return logits.argmax(-1).tolist()
        ends = self.probabilities(logits).cumsum(-1)
        return [int(row.searchsorted(generator.random() * row[-1], side="right")) for row in ends]

    def probabilities(self, logits: NextLogits) -> NextLogits:
        """Return the distribution after the temperature, then top-k, then top-p."""
        if self.temperature == 0:
            return (np.arange(logits.shape[-1]) == logits.argmax(-1, keepdims=True)).astype(float)
        with np.errstate(over="ignore"):  # a tiny temperature sends every loser to −∞
            scores = (logits - logits.max(-1, keepdims=True)).astype(float) / self.temperature
        if 0 < self.top_k < scores.shape[-1]:
            lowest_kept = np.partition(scores, -self.top_k)[..., [-self.top_k]]
            scores[scores < lowest_kept] = -np.inf
        if self.top_p < 1:
            order = scores.argsort(kind="stable")
            rising = np.take_along_axis(scores, order, -1)
            is_tail = softmax(rising).cumsum(-1) <= 1 - self.top_p
            is_tail[..., -1] = False
            np.put_along_axis(scores, order, np.where(is_tail, -np.inf, rising), -1)
        return softmax(scores)


GREEDY = Sampling()
