"""An embedding and N blocks: the encoder, or the decoder (section 3.1 of the paper)."""

from torch import nn

from explorer.model import variants
from explorer.model.attention import future_mask
from explorer.model.axes import Ids, Mask, Memory, Padding, Vectors
from explorer.model.config import Config
from explorer.model.context import NOTHING_YET, Cache, Context, Sight, tokens_in
from explorer.model.interventions import Interventions, Part, Side
from explorer.model.trace import BlockTrace, EmbeddingTrace, StackTrace


class Stack(nn.Module):
    def __init__(self, config: Config, side: Side, layers: int, *, causal: bool, reads_source: bool) -> None:
        super().__init__()
        self.causal = causal
        kit, block = variants.kit(config), variants.block(config)  # by default, the paper's own classes
        self.embedding = kit.embedding(config, side)
        self.position_bias = variants.position_bias(config, side)  # none in the paper
        self.layers = nn.ModuleList(block(config, kit, side, n, reads_source) for n in range(layers))
        self.final_norm = variants.final_norm(config)  # none in the paper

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

        norm = self.final_norm(x, changes) if self.final_norm else None
        output = norm.output if norm else x
        return StackTrace(embedding=embedding, layers=tuple(layers), final_norm=norm, output=output)

    def own_sight(self, x: Vectors, earlier: int, source_mask: Mask | None, changes: Interventions) -> Sight:
        """The encoder hides only the padding. The decoder hides each token's future."""
        new = x.shape[-2]
        bias = self.position_bias(new, earlier + new, changes) if self.position_bias else None
        if not self.causal:
            return Sight(source_mask, bias)
        has_future = new > 1 and changes.keeps(Part.FUTURE_MASK)
        return Sight(future_mask(new, earlier + new, x.device) if has_future else None, bias)
