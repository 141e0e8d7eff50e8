"""Multi-head attention (section 3.2 of the paper)."""

import math

from jaxtyping import Bool, Float, Int

from explorer.model.axes import HeadVectors, KeyVectors, LookedAt, Mask, Vectors
from explorer.model.backend import Tensor, nn, xp
from explorer.model.config import Config
from explorer.model.interventions import AttentionKind, Head, Interventions, Part
from explorer.model.kv_cache import KeyValues
from explorer.model.trace import AttentionSteps, AttentionTrace


def attention(
    queries: HeadVectors, keys: KeyVectors, values: KeyVectors, divisor: float, mask: Mask | None
) -> AttentionSteps:
    """Equation 1: softmax(QKᵀ / √d_k) V."""
    products = queries @ keys.mT
    scores = products / divisor
    masked = scores if mask is None else xp.where(mask, -math.inf, scores)
    weights = xp.softmax(masked, -1)
    return AttentionSteps(products, scores, masked, weights, mix=weights @ values)


def future_mask(positions: Int[Tensor, " token"], keys: int) -> Bool[Tensor, "token {keys}"]:
    """Return True for each key that comes after its query."""
    return xp.arange(keys, device=positions.device) > positions[:, None]


def split_heads(x: Float[Tensor, "*batch token width"], d_head: int) -> HeadVectors:
    return x.reshape(*x.shape[:-1], -1, d_head).swapaxes(-3, -2)


def concatenate(heads: HeadVectors) -> Float[Tensor, "*batch token head*d_head"]:
    by_token = heads.swapaxes(-3, -2)
    return by_token.reshape(*by_token.shape[:-2], -1)


class MultiHeadAttention(nn.Module):
    """Concat(head₁, …, head_h) W_O, where each head is attention(x W_Q, y W_K, y W_V)."""

    def __init__(self, name: str, config: Config, kind: AttentionKind, layer: int) -> None:
        super().__init__()
        self.name, self.kind, self.d_head = name, kind, config.d_head
        self.heads = [Head(kind, layer, number) for number in range(config.heads)]
        self.divisor = math.sqrt(config.d_head) if config.scale_scores else 1.0
        width = config.heads * config.d_head  # one matrix holds every head's, side by side
        self.w_q = nn.Linear(config.d_model, width, config.has_bias("w_q"))
        self.w_k = nn.Linear(config.d_model, config.key_value_width, config.has_bias("w_k"))
        self.w_v = nn.Linear(config.d_model, config.key_value_width, config.has_bias("w_v"))
        self.w_o = nn.Linear(width, config.d_model, config.has_bias("w_o"))

    def forward(
        self, x: Vectors, y: LookedAt, mask: Mask | None, cached: KeyValues | None, changes: Interventions
    ) -> AttentionTrace:
        """The tokens of `x` look at those of `y`. In self-attention, the two are the same."""
        queries, keys, values = self.project(x, y, cached, changes)
        divisor = self.divisor if changes.keeps(Part.SCALING) else 1.0
        steps = self.attend(queries, keys, values, divisor, mask, changes)
        head_outputs = changes.silence(self.heads, steps.mix)
        output = changes.edit(f"{self.name}.output", self.w_o(concatenate(head_outputs)))
        return AttentionTrace(
            queries=queries, keys=keys, values=values,
            products=steps.products, divisor=divisor, position_bias=steps.position_bias,
            scores=steps.scores, masked_scores=steps.masked, weights=steps.weights,
            head_outputs=head_outputs, output=output,
        )  # fmt: skip

    def project(
        self, x: Vectors, y: LookedAt, cached: KeyValues | None, changes: Interventions
    ) -> tuple[HeadVectors, KeyVectors, KeyVectors]:
        """Return Q, K and V. While generating, `cached` holds the keys and values of the earlier steps."""
        queries = split_heads(self.w_q(x), self.d_head)
        if cached and self.kind == "cross":  # the source does not grow
            return queries, cached.keys, cached.values
        new = KeyValues(split_heads(self.w_k(y), self.d_head), split_heads(self.w_v(y), self.d_head))
        keys, values = new.after(cached)
        return queries, keys, values

    def attend(
        self,
        queries: HeadVectors,
        keys: KeyVectors,
        values: KeyVectors,
        divisor: float,
        mask: Mask | None,
        changes: Interventions,
    ) -> AttentionSteps:
        return attention(queries, keys, values, divisor, mask)
