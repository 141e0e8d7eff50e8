"""The decoder, one step at a time, for several rows at once."""

import math
from collections.abc import Sequence

import torch
from jaxtyping import Float, Int
from torch import Tensor

from explorer.checkpoints import Checkpoint
from explorer.inference.decoding.overflow import check_finite
from explorer.inference.decoding.roomy import Roomy, with_room
from explorer.inference.padding import padded
from explorer.model import Interventions, Part, Transformer
from explorer.model.axes import Memory, Padding
from explorer.model.context import Cache, KeyValues, LayerCache, tokens_in
from explorer.model.decoder_only import DecoderOnly
from explorer.model.trace import BlockTrace, StackTrace

NextLogits = Float[Tensor, "*batch vocab"]
Rows = Int[Tensor, "batch token"]


class Stepper:
    """Belongs to one run. `ids` is what each row has so far, and `memory` the encoder's output for it."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        ids: Rows,
        changes: Interventions,
        memory: Memory | None = None,
        padding: Padding | None = None,
    ) -> None:
        self.checkpoint = checkpoint
        self.ids = ids
        self.changes = changes
        self.memory = memory
        self.padding = padding
        self.cache: Cache | None = None
        self.rooms: list[KeyValues] = []  # where the cache grows in place, if anywhere
        self.last: Float[Tensor, "batch d_model"] | None = None  # the newest token's vector, once read

    @classmethod
    def reading(cls, checkpoint: Checkpoint, texts: Sequence[list[int]], changes: Interventions) -> "Stepper":
        """Sources may differ in length. A decoder-only model's prompts may not."""
        if not isinstance(checkpoint.model, Transformer):
            return cls(checkpoint, torch.tensor(texts), changes)
        ids, padding = padded(texts)
        encoder = checkpoint.model.encode(ids, changes, padding)
        check_finite("encoder", encoder)
        return cls.starting(checkpoint, encoder.output, changes, padding)

    @classmethod
    def starting(
        cls, checkpoint: Checkpoint, memory: Memory, changes: Interventions, padding: Padding | None = None
    ) -> "Stepper":
        start = torch.full((len(memory), 1), checkpoint.generation.start_id)
        return cls(checkpoint, start, changes, memory, padding)

    @classmethod
    def after(
        cls,
        checkpoint: Checkpoint,
        prompt: list[int],
        changes: Interventions,
        read: StackTrace[BlockTrace],
        limit: int,
    ) -> "Stepper":
        """For a prompt that has been read already, with the mask on. At most `limit` tokens may follow."""
        stepper = cls(checkpoint, torch.tensor([prompt]), changes)
        stepper.rooms = [with_room(layer.self_attention.cache, limit) for layer in read.layers]
        stepper._remember(read)
        return stepper

    def logits(self) -> NextLogits:
        if self.last is None:
            decoder = self._decode(self.ids[:, tokens_in(self.cache) :])
            check_finite("decoder", decoder)
            self._remember(decoder)
        assert self.last is not None
        return self.checkpoint.model.logits(self.last)

    def allowed(self, scores: NextLogits) -> NextLogits:
        """The scores of the next token, with −∞ for each that the checkpoint's settings rule out here."""
        first = self.checkpoint.generation.first_id
        if first is not None and self.ids.shape[1] == 1:
            return torch.full_like(scores, -math.inf).index_fill(-1, torch.tensor(first), 0.0)
        return without_banned(scores, self.checkpoint)

    def _remember(self, decoder: StackTrace[BlockTrace]) -> None:
        self.last = decoder.output[..., -1, :].reshape(len(self.ids), -1)
        if self.rooms:
            self.cache = tuple(LayerCache(Roomy.within(room, self.ids.shape[1])) for room in self.rooms)
        elif self.changes.keeps(Part.FUTURE_MASK):  # without it, a new token changes the earlier ones
            self.cache = decoder.cache

    def _decode(self, new: Rows) -> StackTrace[BlockTrace]:
        model = self.checkpoint.model
        if isinstance(model, DecoderOnly):
            return model.decode(new, self.changes, self.cache)
        assert isinstance(model, Transformer) and self.memory is not None
        return model.decode(new, self.memory, self.changes, self.padding, self.cache)

    def append(self, tokens: Int[Tensor, " batch"]) -> None:
        self.ids = torch.cat([self.ids, tokens[:, None]], 1)
        self.last = None

    def keep(self, rows: Int[Tensor, " batch"]) -> None:
        """Drop, repeat or reorder the rows."""
        self.ids, self.rooms = self.ids[rows], []
        if self.last is not None:
            self.last = self.last[rows]
        if self.memory is not None:
            self.memory = self.memory[rows]
        if self.padding is not None:
            self.padding = self.padding[rows]
        if self.cache:
            self.cache = tuple(
                LayerCache(*(_rows_of(known, rows) for known in layer)) for layer in self.cache
            )

    def rewound(self) -> Cache | None:
        """The first row's cache with no output in it, which leaves the source's keys and values."""
        return self.cache and tuple(
            LayerCache(cross_attention=_rows_of(layer.cross_attention, 0)) for layer in self.cache
        )


def _rows_of(known: KeyValues | None, rows: Tensor | int) -> KeyValues | None:
    return known and KeyValues(known.keys[rows], known.values[rows])


def without_banned(scores: NextLogits, checkpoint: Checkpoint) -> NextLogits:
    banned = checkpoint.generation.banned_ids
    return scores.index_fill(-1, torch.tensor(banned), -math.inf) if banned else scores
