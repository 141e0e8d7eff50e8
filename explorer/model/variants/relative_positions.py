"""Relative positions (T5): a learned number for each head and distance is added to the scores."""

import math
from dataclasses import replace

import torch
from jaxtyping import Int
from torch import Tensor, nn

from explorer.model.attention import LookedAt, MultiHeadAttention
from explorer.model.axes import HeadVectors, KeyVectors, ScoreBias, Vectors
from explorer.model.config import Config
from explorer.model.context import KeyValues, Sight
from explorer.model.interventions import POSITIONS, Interventions, Side
from explorer.model.trace import AttentionSteps, AttentionTrace


class RelativePositionBias(nn.Module):
    """One table serves every layer of a stack."""

    def __init__(self, config: Config, side: Side) -> None:
        super().__init__()
        self.switch = POSITIONS[side]
        self.both_ways = side == "encoder"  # the decoder has no later keys to tell apart
        self.max_distance = config.relative_max_distance
        self.table = nn.Parameter(torch.zeros(config.relative_buckets, config.heads))

    def forward(self, queries: int, keys: int, changes: Interventions) -> ScoreBias | None:
        """The queries are the last of the keys."""
        if not changes.keeps(self.switch):
            return None
        key_positions = torch.arange(keys, device=self.table.device)
        offsets = key_positions[None, :] - key_positions[keys - queries :, None]  # key minus query
        # Few offsets differ, so each one's bucket is worked out once.
        every_offset = torch.arange(1 - keys, queries, device=self.table.device)
        by_offset = self.table.T[:, self.buckets(every_offset)]
        return by_offset[:, offsets + keys - 1]

    def buckets(self, offsets: Int[Tensor, "*offsets"]) -> Int[Tensor, "*offsets"]:
        """Near keys get a bucket each; far ones share buckets that grow logarithmically."""
        count = len(self.table) // 2 if self.both_ways else len(self.table)
        distance = offsets.abs() if self.both_ways else (-offsets).clamp(min=0)
        near = count // 2
        growth = torch.log(distance.clamp(min=near) / near) / math.log(self.max_distance / near)
        far = (near + (growth * (count - near)).long()).clamp(max=count - 1)
        bucket = torch.where(distance < near, distance, far)
        return bucket + count * (offsets > 0) if self.both_ways else bucket


class BiasedAttention(MultiHeadAttention):
    def forward(
        self, x: Vectors, y: LookedAt, sight: Sight, earlier: KeyValues | None, changes: Interventions
    ) -> AttentionTrace:
        return replace(super().forward(x, y, sight, earlier, changes), position_bias=sight.position_bias)

    def attend(
        self, queries: HeadVectors, keys: KeyVectors, values: KeyVectors, divisor: float, sight: Sight
    ) -> AttentionSteps:
        """softmax(QKᵀ / divisor + B) V."""
        if sight.position_bias is None:
            return super().attend(queries, keys, values, divisor, sight)
        products = queries @ keys.mT
        scores = sight.position_bias.add(products, alpha=1 / divisor)
        masked = scores if sight.mask is None else scores.masked_fill(sight.mask, -math.inf)
        weights = masked.softmax(-1)
        mix = weights @ values
        return AttentionSteps(products=products, scores=scores, masked=masked, weights=weights, mix=mix)
