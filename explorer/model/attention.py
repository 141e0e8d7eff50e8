"""Multi-head attention (section 3.2 of the paper)."""

import math

import torch
from torch import nn

from explorer.model.axes import HeadVectors, Mask, Scores, Vectors
from explorer.model.config import Config
from explorer.model.interventions import AttentionKind, Head, Interventions, Part
from explorer.model.trace import AttentionTrace, KeyValues


def future_mask(queries: int, keys: int, device: torch.device) -> Mask:
    """Hide each key that comes after its query. The queries are the last of the keys."""
    return torch.ones(queries, keys, dtype=torch.bool, device=device).triu(keys - queries + 1)


class MultiHeadAttention(nn.Module):
    """Concat(head₁, …, head_h) W_O, where each head is softmax(QKᵀ / √d_k) V."""

    def __init__(self, config: Config, kind: AttentionKind, layer: int) -> None:
        super().__init__()
        self.config = config
        self.heads = [Head(kind, layer, number) for number in range(config.heads)]
        width = config.heads * config.d_head
        self.w_q = nn.Linear(config.d_model, width, config.biases)
        self.w_k = nn.Linear(config.d_model, width, config.biases)
        self.w_v = nn.Linear(config.d_model, width, config.biases)
        self.w_o = nn.Linear(width, config.d_model, config.biases)

    def forward(
        self,
        x: Vectors,
        context: KeyValues,
        mask: Mask | None,
        position_bias: Scores | None,
        changes: Interventions,
    ) -> AttentionTrace:
        queries = self.split_heads(self.w_q(x))
        keys, values = context
        scaled = self.config.scale_scores and changes.keeps(Part.SCALING)
        divisor = math.sqrt(self.config.d_head) if scaled else 1.0

        products = queries @ keys.mT
        scores = products / divisor if scaled else products
        if position_bias is not None:
            scores = scores + position_bias
        masked_scores = scores if mask is None else scores.masked_fill(mask, -math.inf)
        weights = masked_scores.softmax(-1)
        head_outputs = self.silence_removed_heads(weights @ values, changes)
        output = self.w_o(self.concatenate(head_outputs))

        return AttentionTrace(
            queries, keys, values, products, divisor, position_bias,
            scores, masked_scores, weights, head_outputs, output,
        )  # fmt: skip

    def keys_and_values(self, x: Vectors, earlier: KeyValues | None = None) -> KeyValues:
        """Project the tokens that will be looked at, behind any projected at earlier steps."""
        keys, values = self.split_heads(self.w_k(x)), self.split_heads(self.w_v(x))
        if earlier is None:
            return KeyValues(keys, values)
        return KeyValues(torch.cat([earlier.keys, keys], -2), torch.cat([earlier.values, values], -2))

    def split_heads(self, x: Vectors) -> HeadVectors:
        return x.unflatten(-1, (self.config.heads, self.config.d_head)).transpose(-3, -2)

    @staticmethod
    def concatenate(x: HeadVectors) -> Vectors:
        return x.transpose(-3, -2).flatten(-2)

    def silence_removed_heads(self, x: HeadVectors, changes: Interventions) -> HeadVectors:
        if changes.off.isdisjoint(self.heads):
            return x
        kept = x.new_tensor([changes.keeps(head) for head in self.heads])
        return x * kept[:, None, None]
