"""Q/K norm (Qwen3): each head's query and key are normalised, which keeps the scores within bounds."""

from explorer.model.attention import LookedAt, MultiHeadAttention
from explorer.model.axes import HeadVectors, KeyVectors, Vectors
from explorer.model.config import Config
from explorer.model.context import KeyValues
from explorer.model.interventions import AttentionKind, Interventions
from explorer.model.variants.rms_norm import RMSNorm


class NormedAttention(MultiHeadAttention):
    def __init__(self, config: Config, kind: AttentionKind, layer: int) -> None:
        super().__init__(config, kind, layer)
        self.q_norm = RMSNorm(config, config.d_head)  # all heads use the same γ
        self.k_norm = RMSNorm(config, config.d_head)

    def project(
        self, x: Vectors, y: LookedAt, earlier: KeyValues | None, changes: Interventions
    ) -> tuple[HeadVectors, KeyVectors, KeyVectors]:
        queries, keys, values = super().project(x, y, None, changes)
        queries = self.q_norm(queries, changes).output
        keys = self.k_norm(keys, changes).output
        if earlier:
            keys, values = earlier.followed_by(KeyValues(keys, values))
        return queries, keys, values
