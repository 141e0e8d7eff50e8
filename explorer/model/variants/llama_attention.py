"""Self-attention as in Llama and Qwen: up to three more steps between the projections and equation 1."""

from explorer.model.attention import MultiHeadAttention, split_heads
from explorer.model.axes import HeadVectors, KeyVectors, LookedAt, Vectors
from explorer.model.config import Config
from explorer.model.interventions import POSITIONS, AttentionKind, Interventions
from explorer.model.kv_cache import KeyValues
from explorer.model.variants.rms_norm import RMSNorm
from explorer.model.variants.rotary_positions import rotate
from explorer.model.variants.shared_heads import repeat_heads


class LlamaAttention(MultiHeadAttention):
    def __init__(self, name: str, config: Config, kind: AttentionKind, layer: int) -> None:
        super().__init__(name, config, kind, layer)
        self.config = config
        if config.qk_norm:
            self.q_norm = RMSNorm(config.d_head, config.norm_epsilon)  # all heads use the same γ
            self.k_norm = RMSNorm(config.d_head, config.norm_epsilon)

    def project(
        self, x: Vectors, y: LookedAt, cached: KeyValues | None, changes: Interventions
    ) -> tuple[HeadVectors, KeyVectors, KeyVectors]:
        queries = split_heads(self.w_q(x), self.d_head)
        keys = repeat_heads(split_heads(self.w_k(y), self.d_head), len(self.heads))
        values = repeat_heads(split_heads(self.w_v(y), self.d_head), len(self.heads))
        if self.config.qk_norm:  # Qwen3 has it, to keep the scores within bounds
            queries, keys = self.q_norm(queries, changes).output, self.k_norm(keys, changes).output
        if self.config.positions == "rotary" and changes.keeps(POSITIONS[self.kind]):
            queries, keys = rotate(queries, keys, changes.first, self.config)
        keys, values = KeyValues(keys, values).after(cached)
        return queries, keys, values
