"""Learned positions (GPT-2, BERT): a second table, with a row for each position, replaces the sinusoids."""

from explorer.model.axes import Positions
from explorer.model.backend import nn, xp
from explorer.model.config import Config
from explorer.model.embedding import Embedding
from explorer.model.interventions import Side


class LearnedEmbedding(Embedding):
    def __init__(self, config: Config, side: Side) -> None:
        super().__init__(config, side)
        self.position_table = nn.Parameter(xp.zeros((config.learned_positions, config.d_model)))

    def positions(self, first: int, count: int) -> Positions:
        rows = xp.arange(first, first + count, device=self.position_table.device)
        return self.position_table[rows]  # a copy, so that changing a trace cannot change the model
