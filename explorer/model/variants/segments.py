"""BERT's embedding: LayerNorm(token + position + segment). A segment is one text of a pair."""

from explorer.model.add_norm import LayerNorm
from explorer.model.axes import Ids
from explorer.model.backend import nn, xp
from explorer.model.config import Config
from explorer.model.interventions import Interventions, Side
from explorer.model.trace import SegmentedEmbeddingTrace
from explorer.model.variants.learned_positions import LearnedEmbedding


class SegmentedEmbedding(LearnedEmbedding):
    def __init__(self, config: Config, side: Side) -> None:
        super().__init__(config, side)
        self.segment_table = nn.Parameter(xp.zeros((config.segments, config.d_model)))
        self.norm = LayerNorm(config.d_model, config.norm_epsilon)

    def forward(self, ids: Ids, first: int, changes: Interventions) -> SegmentedEmbeddingTrace:
        placed = super().forward(ids, first, changes)
        (segment,) = self.segment_table[[0]]  # a text on its own is all first segment; the list makes a copy
        norm = self.norm(placed.output + segment, changes)
        return SegmentedEmbeddingTrace(
            looked_up=placed.looked_up, scaled=placed.scaled, positions=placed.positions,
            segment=segment, norm=norm, output=norm.output,
        )  # fmt: skip
