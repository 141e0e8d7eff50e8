"""Reshaping the next-token distribution before drawing from it."""

import math
from dataclasses import dataclass

import torch
from jaxtyping import Float, Int
from torch import Tensor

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

    def generator(self) -> torch.Generator:
        return torch.Generator().manual_seed(self.seed)

    def choose(self, logits: Float[Tensor, "row vocab"], generator: torch.Generator) -> Int[Tensor, " row"]:
        if self.temperature == 0 or len(logits) == 0:
            return logits.argmax(-1)
        return torch.multinomial(self.probabilities(logits), 1, generator=generator)[:, 0]

    def probabilities(self, logits: NextLogits) -> NextLogits:
        """Temperature, then top-k, then top-p."""
        if self.temperature == 0:
            return logits.new_zeros(logits.shape).scatter(-1, logits.argmax(-1, keepdim=True), 1.0)
        scores = ((logits - logits.amax(-1, keepdim=True)).double() / self.temperature).float()
        if self.top_k:
            lowest_kept = scores.topk(min(self.top_k, scores.shape[-1])).values[..., -1:]
            scores = scores.masked_fill(scores < lowest_kept, -math.inf)
        if self.top_p < 1:
            rising, order = scores.sort()
            tail = rising.softmax(-1).cumsum(-1) <= 1 - self.top_p
            tail[..., -1] = False
            scores = scores.masked_fill(tail.scatter(-1, order, tail), -math.inf)
        return scores.softmax(-1)


GREEDY = Sampling()
