"""Two ways to tell the model about word order: the paper's sinusoids, and a learned bias."""

import math
from functools import lru_cache
from typing import Annotated

import torch
from torch import Tensor, nn

from explorer.model.axes import Scores, Vectors
from explorer.model.config import Config


@lru_cache(maxsize=256)
def sinusoids(first: int, count: int, d_model: int) -> Vectors:
    """sin and cos of position / 10000^(2i / d_model) (section 3.5).

    The paper interleaves sines and cosines; here all the sines come first. The values are the same.
    """
    positions = torch.arange(first, first + count, dtype=torch.float64)
    wavelengths = 10000 ** (torch.arange(0, d_model, 2, dtype=torch.float64) / d_model)
    angles = positions[:, None] / wavelengths
    return torch.cat([angles.sin(), angles.cos()], -1)[:, :d_model].float()


class RelativePositionBias(nn.Module):
    """A learned number for each head and each distance from query to key, added to the scores."""

    def __init__(self, config: Config, both_ways: bool) -> None:
        super().__init__()
        self.both_ways = both_ways
        self.max_distance = config.relative_max_distance
        self.table = nn.Parameter(torch.zeros(config.relative_buckets, config.heads))

    def forward(self, queries: int, keys: int) -> Scores:
        offsets = torch.arange(1 - keys, queries, device=self.table.device)  # key minus query
        by_offset = self.table.T[:, self.buckets(offsets)]
        return by_offset.unfold(-1, keys, 1).flip(-2)  # each row is the one above, shifted by one

    def buckets(self, offsets: Annotated[Tensor, "offset"]) -> Annotated[Tensor, "offset"]:
        """Near keys get a bucket each; far ones share buckets that grow logarithmically."""
        count = len(self.table) // 2 if self.both_ways else len(self.table)
        distance = offsets.abs() if self.both_ways else (-offsets).clamp(min=0)
        near = count // 2
        growth = torch.log(distance.clamp(min=near) / near) / math.log(self.max_distance / near)
        far = (near + (growth * (count - near)).long()).clamp(max=count - 1)
        bucket = torch.where(distance < near, distance, far)
        return bucket + count * (offsets > 0) if self.both_ways else bucket
