"""An embedding and N blocks: the encoder, or the decoder (section 3.1 of the paper)."""

from torch import nn

from explorer.model.attention import future_mask
from explorer.model.axes import Ids, Mask, Memory, Padding, Vectors
from explorer.model.block import Block
from explorer.model.config import Config
from explorer.model.context import NOTHING_YET, Cache, Context, Sight, tokens_in
from explorer.model.embedding import Embedding
from explorer.model.interventions import Interventions, Part, Side
from explorer.model.trace import BlockTrace, EmbeddingTrace, StackTrace


class Stack(nn.Module):
    def __init__(self, config: Config, side: Side, layers: int, *, causal: bool, reads_source: bool) -> None:
        super().__init__()
        self.side, self.causal = side, causal
        self.embedding = Embedding(config, side)
        self.layers = nn.ModuleList(Block(config, side, n, reads_source) for n in range(layers))

    def forward(
        self,
        ids: Ids,
        changes: Interventions,
        padding: Padding | None = None,
        memory: Memory | None = None,
        cache: Cache | None = None,
    ) -> StackTrace[BlockTrace]:
        """`padding` is the source's. With a `cache`, `ids` holds only the tokens that are new."""
        return self.read(self.embedding(ids, tokens_in(cache), changes), changes, padding, memory, cache)

    def read(
        self,
        embedding: EmbeddingTrace,
        changes: Interventions,
        padding: Padding | None = None,
        memory: Memory | None = None,
        cache: Cache | None = None,
    ) -> StackTrace[BlockTrace]:
        x = changes.dropout(embedding.output)
        source_mask = None if padding is None else padding[..., None, None, :]
        own = self.own_sight(x, tokens_in(cache), source_mask, changes)
        context = Context(own=own, source=Sight(source_mask), memory=memory)

        layers = []
        for n, block in enumerate(self.layers):
            layers.append(block(x, context, cache[n] if cache else NOTHING_YET, changes))
            x = layers[-1].output
        return StackTrace(embedding=embedding, layers=tuple(layers), output=x)

    def own_sight(self, x: Vectors, earlier: int, source_mask: Mask | None, changes: Interventions) -> Sight:
        """The encoder hides only the padding. The decoder hides each token's future."""
        if not self.causal:
            return Sight(source_mask)
        new = x.shape[-2]
        has_future = new > 1 and changes.keeps(Part.FUTURE_MASK)
        return Sight(future_mask(new, earlier + new, x.device) if has_future else None)
