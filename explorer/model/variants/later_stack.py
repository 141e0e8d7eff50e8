"""A stack with what the paper's lacks: a position bias that its layers share, or a norm at its end."""

from dataclasses import replace

from torch import nn

from explorer.model.axes import Mask, Memory, Padding, Vectors
from explorer.model.context import Cache, Sight
from explorer.model.interventions import Interventions
from explorer.model.stack import Stack
from explorer.model.trace import BlockTrace, EmbeddingTrace, StackTrace


class LaterStack(Stack):
    def __init__(self, stack: Stack, position_bias: nn.Module | None, final_norm: nn.Module | None) -> None:
        """It takes over the parts of `stack`."""
        nn.Module.__init__(self)
        self.side, self.causal = stack.side, stack.causal
        self.embedding = stack.embedding
        self.position_bias = position_bias
        self.layers = stack.layers
        self.final_norm = final_norm

    def read(
        self,
        embedding: EmbeddingTrace,
        changes: Interventions,
        padding: Padding | None = None,
        memory: Memory | None = None,
        cache: Cache | None = None,
    ) -> StackTrace[BlockTrace]:
        trace = super().read(embedding, changes, padding, memory, cache)
        if self.final_norm is None:
            return trace
        norm = self.final_norm(trace.output, changes)
        return replace(trace, final_norm=norm, output=norm.output)

    def own_sight(self, x: Vectors, earlier: int, source_mask: Mask | None, changes: Interventions) -> Sight:
        sight, new = super().own_sight(x, earlier, source_mask, changes), x.shape[-2]
        if self.position_bias is None:
            return sight
        return Sight(sight.mask, self.position_bias(new, earlier + new, changes))
