"""Shared keys and values (Llama, Qwen): each group of query heads uses one head's keys and values."""

from jaxtyping import Float
from torch import Tensor, nn

from explorer.model.attention import MultiHeadAttention
from explorer.model.axes import HeadVectors
from explorer.model.config import Config
from explorer.model.interventions import AttentionKind


class SharedHeadsAttention(MultiHeadAttention):
    def __init__(self, config: Config, kind: AttentionKind, layer: int) -> None:
        super().__init__(config, kind, layer)
        width = (config.key_value_heads or config.heads) * config.d_head
        self.w_k = nn.Linear(config.d_model, width, config.has_bias("w_k"))
        self.w_v = nn.Linear(config.d_model, width, config.has_bias("w_v"))

    def split_heads(self, x: Float[Tensor, "*batch token width"]) -> HeadVectors:
        """Each query head gets its own copy, so that the trace reads as in any other model."""
        heads = super().split_heads(x)
        group = self.config.heads // heads.shape[-3]
        return heads if group == 1 else heads.repeat_interleave(group, -3)
