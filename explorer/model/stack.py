"""An embedding and N blocks: the encoder, or the decoder (section 3.1 of the paper)."""

from collections.abc import Iterable

from explorer.model.attention import future_mask
from explorer.model.axes import Ids, Mask, Memory, Padding
from explorer.model.backend import nn, xp
from explorer.model.block import Context
from explorer.model.embedding import Embedding
from explorer.model.interventions import Interventions, Part, Side
from explorer.model.kv_cache import Cache, LayerCache, tokens_in
from explorer.model.trace import StackTrace


class Stack(nn.Module):
    def __init__(
        self, side: Side, embedding: Embedding, layers: Iterable[nn.Module], final_norm: nn.Module | None
    ) -> None:
        super().__init__()
        self.side = side
        self.embedding = embedding
        self.layers = nn.ModuleList(layers)
        self.final_norm = final_norm  # none in the paper

    def forward(
        self,
        ids: Ids,
        changes: Interventions,
        padding: Padding | None = None,
        memory: Memory | None = None,
        cache: Cache | None = None,
    ) -> StackTrace:
        """`padding` is the source's. With a `cache`, `ids` holds only the tokens that are new."""
        first = tokens_in(cache)
        changes = changes.from_position(first)
        source_mask = None if padding is None else padding[..., None, None, :]
        mask = source_mask if self.side == "encoder" else self.decoder_mask(ids, first, changes)
        context = Context(mask, memory, source_mask)

        embedding = self.embedding(ids, first, changes)
        x = changes.dropout(embedding.output)
        layers = []
        for n, block in enumerate(self.layers):
            layers.append(block(x, context, cache[n] if cache else LayerCache(), changes))
            x = layers[-1].output

        norm = None if self.final_norm is None else self.final_norm(x, changes)
        output = changes.edit(f"{self.side}.output", norm.output if norm else x)
        return StackTrace(embedding=embedding, layers=tuple(layers), final_norm=norm, output=output)

    def decoder_mask(self, ids: Ids, first: int, changes: Interventions) -> Mask | None:
        """Return the future mask, or None where it is off or a single new token has no future."""
        count = ids.shape[-1]
        if count == 1 or not changes.keeps(Part.FUTURE_MASK):
            return None
        return future_mask(xp.arange(first, first + count, device=ids.device), first + count)
