"""Teaching the late positions with short passages.

A model cannot read at positions that it has seldom seen, and long examples are slow to learn from. So a
short passage is given later positions, as if there were a gap between the question and it.
"""

import random
from dataclasses import replace

import torch
from jaxtyping import Int
from torch import Tensor

from explorer.model import Edit, Interventions, Part, Transformer
from explorer.model.axes import Padding
from explorer.model.positions import sinusoids
from explorer.model.trace import StackTrace
from explorer.training.data.batches import LONGEST

PerSourceToken = Int[Tensor, "example source"]


def with_gaps(width: int, passage_starts: list[int], share: float, rng: random.Random) -> PerSourceToken:
    """Return each token's position. In `share` of the examples, the passage begins after a random gap."""
    gaps = [rng.randint(0, LONGEST - width) if rng.random() < share else 0 for _ in passage_starts]
    positions = torch.arange(width)
    in_passage = positions >= torch.tensor(passage_starts)[:, None]
    return positions + in_passage * torch.tensor(gaps)[:, None]


def encode_at(
    model: Transformer,
    source: PerSourceToken,
    positions: PerSourceToken,
    changes: Interventions,
    padding: Padding,
) -> StackTrace:
    """Return what `model.encode` gives, with each token at the position that is named for it."""
    waves = Edit("encoder.embedding.scaled", sinusoids(0, LONGEST, model.config.d_model)[positions], add=True)
    return model.encode(
        source, replace(changes, off=changes.off | {Part.ENCODER_POSITIONS}, edits=(waves,)), padding
    )
