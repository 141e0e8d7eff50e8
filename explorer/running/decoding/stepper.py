"""The decoder, one step at a time, for several rows at once."""

import math
from collections.abc import Sequence
from typing import Annotated

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from explorer.checkpoints import Checkpoint
from explorer.model import Interventions, Part
from explorer.model.axes import Memory, Padding
from explorer.model.context import Cache, KeyValues, LayerCache
from explorer.running.decoding.overflow import check_finite

NextLogits = Annotated[Tensor, "*batch vocab"]


class Stepper:
    """Belongs to one run. `memory` is the encoder's output for each row."""

    def __init__(
        self, checkpoint: Checkpoint, memory: Memory, padding: Padding | None, changes: Interventions
    ) -> None:
        self.checkpoint = checkpoint
        self.memory = memory
        self.padding = padding
        self.changes = changes
        self.ids = torch.full((len(memory), 1), checkpoint.generation.start_id)
        self.cache: Cache | None = None

    @classmethod
    def reading(
        cls, checkpoint: Checkpoint, sources: Sequence[list[int]], changes: Interventions
    ) -> "Stepper":
        ids = pad_sequence([torch.tensor(source) for source in sources], batch_first=True, padding_value=-1)
        padding = ids < 0
        encoder = checkpoint.model.encode(ids.clamp(min=0), changes, padding)
        check_finite("encoder", encoder)
        return cls(checkpoint, encoder.output, padding, changes)

    def logits(self) -> NextLogits:
        model = self.checkpoint.model
        if self.changes.keeps(Part.FUTURE_MASK):
            decoder = model.decode(self.ids[:, -1:], self.memory, self.changes, self.padding, self.cache)
            self.cache = decoder.cache
        else:  # a new token now changes the earlier ones, so nothing can be reused
            decoder = model.decode(self.ids, self.memory, self.changes, self.padding)
        check_finite("decoder", decoder)
        return model.logits(decoder.output[:, -1])

    def append(self, tokens: Annotated[Tensor, "batch"]) -> None:
        self.ids = torch.cat([self.ids, tokens[:, None]], 1)

    def keep(self, rows: Annotated[Tensor, "batch"]) -> None:
        """Drop, repeat or reorder the rows."""
        self.ids, self.memory = self.ids[rows], self.memory[rows]
        if self.padding is not None:
            self.padding = self.padding[rows]
        if self.cache:
            self.cache = tuple(
                LayerCache(*(KeyValues(known.keys[rows], known.values[rows]) for known in layer if known))
                for layer in self.cache
            )

    def rewound(self) -> Cache | None:
        """The first row's cache with no output in it, which leaves the source's keys and values."""
        return self.cache and tuple(
            LayerCache(cross_attention=source and KeyValues(source.keys[0], source.values[0]))
            for _, source in self.cache
        )


def without_banned(scores: NextLogits, checkpoint: Checkpoint) -> NextLogits:
    banned = checkpoint.generation.banned_ids
    return scores.index_fill(-1, torch.tensor(banned), -math.inf) if banned else scores
