"""BERT's embedding: LayerNorm(token + position + segment). A segment is one text of a pair."""

from dataclasses import dataclass

import torch
from jaxtyping import Float
from torch import Tensor, nn

from explorer.model.add_norm import LayerNorm
from explorer.model.axes import Ids
from explorer.model.config import Config
from explorer.model.interventions import Interventions, Side
from explorer.model.trace import EmbeddingTrace, NormTrace
from explorer.model.variants.learned_positions import LearnedEmbedding


@dataclass(frozen=True, kw_only=True)
class SegmentedEmbeddingTrace(EmbeddingTrace):
    segment: Float[Tensor, " d_model"]
    norm: NormTrace  # its input is the sum of the three


class SegmentedEmbedding(LearnedEmbedding):
    def __init__(self, config: Config, side: Side) -> None:
        super().__init__(config, side)
        self.segment_table = nn.Parameter(torch.zeros(config.segments, config.d_model))
        self.norm = LayerNorm(config)

    def forward(self, ids: Ids, first: int, changes: Interventions) -> SegmentedEmbeddingTrace:
        placed = super().forward(ids, first, changes)
        segment = self.segment_table[0].clone()  # a text on its own is all first segment
        norm = self.norm(placed.output + segment, changes)
        return SegmentedEmbeddingTrace(
            looked_up=placed.looked_up, scaled=placed.scaled, positions=placed.positions,
            segment=segment, norm=norm, output=norm.output,
        )  # fmt: skip
