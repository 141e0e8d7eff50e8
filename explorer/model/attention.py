"""Multi-head attention (section 3.2 of the paper)."""

import math

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from explorer.model.axes import HeadVectors, KeyVectors, Mask, Vectors
from explorer.model.config import Config
from explorer.model.context import KeyValues, Sight
from explorer.model.interventions import AttentionKind, Head, Interventions, Part
from explorer.model.trace import AttentionSteps, AttentionTrace

LookedAt = Float[Tensor, "*batch looked_at d_model"]


def attention(
    queries: HeadVectors, keys: KeyVectors, values: KeyVectors, divisor: float, mask: Mask | None
) -> AttentionSteps:
    """Equation 1: softmax(QKᵀ / √d_k) V."""
    products = queries @ keys.mT
    scores = products / divisor if divisor != 1 else products
    masked = scores if mask is None else scores.masked_fill(mask, -math.inf)
    weights = masked.softmax(-1)
    mix = weights @ values
    return AttentionSteps(products=products, scores=scores, masked=masked, weights=weights, mix=mix)


def future_mask(queries: int, keys: int, device: torch.device) -> Bool[Tensor, "{queries} {keys}"]:
    """Hide each key that comes after its query. The queries are the last of the keys."""
    return torch.ones(queries, keys, dtype=torch.bool, device=device).triu(keys - queries + 1)


def concatenate(heads: HeadVectors) -> Float[Tensor, "*batch token head*d_head"]:
    return heads.transpose(-3, -2).flatten(-2)


class MultiHeadAttention(nn.Module):
    """Concat(head₁, …, head_h) W_O, where each head is attention(x W_Q, y W_K, y W_V)."""

    def __init__(self, config: Config, kind: AttentionKind, layer: int) -> None:
        super().__init__()
        self.config, self.kind = config, kind
        self.heads = [Head(kind, layer, number) for number in range(config.heads)]
        width = config.heads * config.d_head  # one matrix holds every head's, side by side
        self.w_q = nn.Linear(config.d_model, width, config.has_bias("w_q"))
        self.w_k = nn.Linear(config.d_model, width, config.has_bias("w_k"))
        self.w_v = nn.Linear(config.d_model, width, config.has_bias("w_v"))
        self.w_o = nn.Linear(width, config.d_model, config.has_bias("w_o"))

    def forward(
        self, x: Vectors, y: LookedAt, sight: Sight, earlier: KeyValues | None, changes: Interventions
    ) -> AttentionTrace:
        """The tokens of `x` look at those of `y`. In self-attention, the two are the same."""
        queries, keys, values = self.project(x, y, earlier, changes)
        scaled = self.config.scale_scores and changes.keeps(Part.SCALING)
        divisor = math.sqrt(self.config.d_head) if scaled else 1.0
        steps = self.attend(queries, keys, values, divisor, sight)
        head_outputs = changes.silence(self.heads, steps.mix)
        return AttentionTrace(
            queries=queries, keys=keys, values=values,
            products=steps.products, divisor=divisor,
            scores=steps.scores, masked_scores=steps.masked, weights=steps.weights,
            head_outputs=head_outputs, output=self.w_o(concatenate(head_outputs)),
        )  # fmt: skip

    def project(
        self, x: Vectors, y: LookedAt, earlier: KeyValues | None, changes: Interventions
    ) -> tuple[HeadVectors, KeyVectors, KeyVectors]:
        """Q, K and V. While generating, `earlier` holds the keys and values that are already known."""
        if earlier and self.kind == "cross":  # the source does not grow
            keys, values = earlier
        else:
            new = KeyValues(keys=self.split_heads(self.w_k(y)), values=self.split_heads(self.w_v(y)))
            keys, values = earlier.followed_by(new) if earlier else new
        queries = self.split_heads(self.w_q(x))  # last: the order fixes a resumed training's final digits
        return queries, keys, values

    def split_heads(self, x: Float[Tensor, "*batch token width"]) -> HeadVectors:
        return x.unflatten(-1, (-1, self.config.d_head)).transpose(-3, -2)

    def attend(
        self, queries: HeadVectors, keys: KeyVectors, values: KeyVectors, divisor: float, sight: Sight
    ) -> AttentionSteps:
        return attention(queries, keys, values, divisor, sight.mask)
