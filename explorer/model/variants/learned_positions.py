"""Learned positions (GPT-2, BERT): a second table, with a row for each position, replaces the sinusoids."""

import torch
from torch import nn

from explorer.model.axes import Positions
from explorer.model.config import Config
from explorer.model.embedding import Embedding
from explorer.model.interventions import Side


class LearnedEmbedding(Embedding):
    def __init__(self, config: Config, side: Side) -> None:
        super().__init__(config, side)
        self.position_table = nn.Parameter(torch.zeros(config.learned_positions, config.d_model))

    def positions(self, first: int, count: int) -> Positions:
        return self.position_table[first : first + count].clone()
