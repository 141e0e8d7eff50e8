"""Relative positions (T5): a learned number for each head and distance is added to the scores."""

import math

from jaxtyping import Int

from explorer.model.attention import MultiHeadAttention, attention
from explorer.model.axes import HeadVectors, KeyVectors, Mask, ScoreBias
from explorer.model.backend import Tensor, nn, xp
from explorer.model.config import Config
from explorer.model.interventions import POSITIONS, Interventions, Side
from explorer.model.trace import AttentionSteps


class RelativePositionBias(nn.Module):
    """One table serves every layer of a stack."""

    def __init__(self, config: Config, side: Side) -> None:
        super().__init__()
        self.both_ways = side == "encoder"  # the decoder has no later keys to tell apart
        self.max_distance = config.relative_max_distance
        self.table = nn.Parameter(xp.zeros((config.relative_buckets, config.heads)))

    def forward(self, queries: int, keys: int) -> ScoreBias:
        """Return the bias for that many queries and keys. The queries are the last of the keys."""
        key_positions = xp.arange(keys, device=self.table.device)
        offsets = key_positions[None, :] - key_positions[keys - queries :, None]  # key minus query
        # Few offsets differ, so each one's bucket is worked out once.
        every_offset = xp.arange(1 - keys, queries, device=self.table.device)
        by_offset = self.table.T[:, self.buckets(every_offset)]
        return by_offset[:, offsets + keys - 1]

    def buckets(self, offsets: Int[Tensor, "*offsets"]) -> Int[Tensor, "*offsets"]:
        """Return each offset's bucket. Near keys get one each; far ones share ever wider buckets."""
        count = len(self.table) // 2 if self.both_ways else len(self.table)
        distance = abs(offsets) if self.both_ways else (-offsets).clip(min=0)
        near = count // 2
        times_near = xp.as_tensor(distance.clip(min=near), dtype=xp.float32) / near
        growth = xp.log(times_near) / math.log(self.max_distance / near)
        far = (near + xp.as_tensor(growth * (count - near), dtype=xp.int64)).clip(max=count - 1)
        bucket = xp.where(distance < near, distance, far)
        return bucket + count * (offsets > 0) if self.both_ways else bucket


class BiasedAttention(MultiHeadAttention):
    def __init__(self, name: str, config: Config, side: Side, layer: int, bias: RelativePositionBias) -> None:
        super().__init__(name, config, side, layer)
        self.position_bias = bias

    def attend(
        self,
        queries: HeadVectors,
        keys: KeyVectors,
        values: KeyVectors,
        divisor: float,
        mask: Mask | None,
        changes: Interventions,
    ) -> AttentionSteps:
        """softmax(QKᵀ / divisor + B) V."""
        if not changes.keeps(POSITIONS[self.kind]):
            return attention(queries, keys, values, divisor, mask)
        bias = self.position_bias(queries.shape[-2], keys.shape[-2])
        products = queries @ keys.mT
        scores = products / divisor + bias
        masked = scores if mask is None else xp.where(mask, -math.inf, scores)
        weights = xp.softmax(masked, -1)
        return AttentionSteps(products, scores, masked, weights, weights @ values, bias)
