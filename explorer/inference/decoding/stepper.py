"""The decoder, one step at a time, for several rows at once."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Int

from explorer.arrays import Array
from explorer.checkpoints import Checkpoint
from explorer.inference.overflow import check_finite
from explorer.inference.tensors import as_ids, padded
from explorer.model import Interventions, Part, Transformer
from explorer.model.axes import Memory, Padding
from explorer.model.backend import as_numpy
from explorer.model.decoder_only import DecoderOnly
from explorer.model.kv_cache import Cache, KeyValues, LayerCache, cache_of, tokens_in
from explorer.model.trace import StackTrace

NextLogits = Float[Array, "*batch vocab"]


class Stepper:
    """Belongs to one run. `ids` is what each row has so far, and `memory` the encoder's output for it."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        ids: Int[Array, "batch token"],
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

    @classmethod
    def reading(cls, checkpoint: Checkpoint, texts: Sequence[list[int]], changes: Interventions) -> "Stepper":
        """Return a stepper for these inputs. Sources may differ in length, but prompts may not."""
        if not isinstance(checkpoint.model, Transformer):
            return cls(checkpoint, np.array(texts), changes)
        ids, padding = padded(texts)
        encoder = checkpoint.model.encode(ids, changes, padding)
        check_finite("encoder", encoder)
        return cls.starting(checkpoint, encoder.output, changes, padding)

    @classmethod
    def starting(
        cls, checkpoint: Checkpoint, memory: Memory, changes: Interventions, padding: Padding | None = None
    ) -> "Stepper":
        """Return a stepper for sources that the encoder has read already."""
        start = np.full((len(memory), 1), checkpoint.generation.start_id)
        return cls(checkpoint, start, changes, memory, padding)

    def logits(self) -> NextLogits:
        """Read the tokens that are new, and return the scores of each row's next one."""
        decoder = self._decode(self.ids[:, tokens_in(self.cache) :])
        check_finite("decoder", decoder)
        if self.changes.keeps(Part.FUTURE_MASK):  # without it, a new token changes the earlier ones
            self.cache = cache_of(decoder)
        return as_numpy(self.checkpoint.model.logits(decoder.output[:, -1]))

    def allowed(self, scores: NextLogits) -> NextLogits:
        """Return the scores with −∞ for each token that the checkpoint's settings rule out here."""
        first = self.checkpoint.generation.first_id
        if first is not None and self.ids.shape[1] == 1:
            only_first = np.full_like(scores, -np.inf)
            only_first[..., first] = 0
            return only_first
        return without_banned(scores, self.checkpoint)

    def append(self, tokens: Sequence[int]) -> None:
        self.ids = np.column_stack([self.ids, tokens])

    def keep(self, rows: list[int]) -> None:
        """Drop, repeat or reorder the rows."""
        self.ids = self.ids[rows]
        if self.memory is not None:
            self.memory = self.memory[rows]
        if self.padding is not None:
            self.padding = self.padding[rows]
        if self.cache:
            self.cache = tuple(
                LayerCache(*(known and KeyValues(known.keys[rows], known.values[rows]) for known in layer))
                for layer in self.cache
            )

    def _decode(self, new: Int[Array, "batch token"]) -> StackTrace:
        model = self.checkpoint.model
        if isinstance(model, DecoderOnly):
            return model.decode(as_ids(new), self.changes, self.cache)
        assert isinstance(model, Transformer) and self.memory is not None
        return model.decode(as_ids(new), self.memory, self.changes, self.padding, self.cache)


def without_banned(scores: NextLogits, checkpoint: Checkpoint) -> NextLogits:
    allowed = scores.copy()
    allowed[..., list(checkpoint.generation.banned_ids)] = -np.inf
    return allowed
