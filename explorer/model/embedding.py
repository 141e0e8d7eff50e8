"""Token ids to vectors (section 3.4 of the paper)."""

import math

from explorer.model.axes import Ids, Positions
from explorer.model.backend import functional, nn, xp
from explorer.model.config import Config
from explorer.model.interventions import POSITIONS, Interventions, Side
from explorer.model.positions import sinusoids
from explorer.model.trace import EmbeddingTrace


class Embedding(nn.Module):
    """table[id] × √d_model + positional encoding."""

    def __init__(self, config: Config, side: Side) -> None:
        super().__init__()
        self.side, self.d_model = side, config.d_model
        self.scale = math.sqrt(config.d_model) if config.scale_embeddings else 1.0
        vocab = config.source_vocab if side == "encoder" else config.target_vocab
        self.table = nn.Parameter(xp.zeros((vocab, config.d_model)))

    def forward(self, ids: Ids, first: int, changes: Interventions) -> EmbeddingTrace:
        """`first` is the position of the first of these tokens."""
        looked_up = functional.embedding(ids, self.table)
        scaled = changes.edit(f"{self.side}.embedding.scaled", looked_up * self.scale)
        positions = self.positions(first, ids.shape[-1]) if changes.keeps(POSITIONS[self.side]) else None
        output = scaled if positions is None else scaled + positions
        return EmbeddingTrace(looked_up=looked_up, scaled=scaled, positions=positions, output=output)

    def positions(self, first: int, count: int) -> Positions | None:
        waves = sinusoids(first, count, self.d_model)
        return xp.asarray(waves, dtype=self.table.dtype, device=self.table.device, copy=True)
