"""Token ids to vectors (sections 3.4 and 3.5 of the paper)."""

import math

import torch
from torch import nn
from torch.nn import functional

from explorer.model.axes import Ids
from explorer.model.config import Config
from explorer.model.positions import sinusoids
from explorer.model.trace import EmbeddingTrace


class Embedding(nn.Module):
    """table[id] × √d_model + positional encoding."""

    def __init__(self, config: Config, vocab: int) -> None:
        super().__init__()
        self.config = config
        self.scale = math.sqrt(config.d_model) if config.scale_embeddings else 1.0
        self.table = nn.Parameter(torch.zeros(vocab, config.d_model))

    def forward(self, ids: Ids, first_position: int, with_positions: bool) -> EmbeddingTrace:
        looked_up = functional.embedding(ids, self.table)
        scaled = looked_up * self.scale
        if self.config.positions != "sinusoidal" or not with_positions:
            return EmbeddingTrace(looked_up, scaled, None, output=scaled)
        positions = sinusoids(first_position, ids.shape[-1], self.config.d_model).to(scaled, copy=True)
        return EmbeddingTrace(looked_up, scaled, positions, output=scaled + positions)
