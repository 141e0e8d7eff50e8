"""One layer of either stack (section 3.1 of the paper)."""

from torch import nn

from explorer.model.add_norm import AddNorm
from explorer.model.attention import MultiHeadAttention
from explorer.model.axes import Vectors
from explorer.model.config import Config
from explorer.model.context import Context, LayerCache
from explorer.model.feed_forward import FeedForward
from explorer.model.interventions import Interventions, Part, Side
from explorer.model.trace import BlockTrace, block_trace


class Block(nn.Module):
    """Self-attention, cross-attention if there is a source to read, and the FFN; each with Add & Norm."""

    def __init__(self, config: Config, side: Side, layer: int, reads_source: bool) -> None:
        super().__init__()
        self.reads_source = reads_source
        self.self_attention = MultiHeadAttention(config, side, layer)
        self.self_attention_norm = AddNorm(config)
        if reads_source:
            self.cross_attention = MultiHeadAttention(config, "cross", layer)
            self.cross_attention_norm = AddNorm(config, Part.CROSS_ATTENTION)
        self.ffn: nn.Module = FeedForward(config)
        self.ffn_norm = AddNorm(config, Part.FFN)

    def forward(self, x: Vectors, context: Context, cache: LayerCache, changes: Interventions) -> BlockTrace:
        attention = self.self_attention(x, x, context.own, cache.self_attention, changes)
        attention_norm = self.self_attention_norm(x, attention.output, changes)
        x = attention_norm.output

        cross = cross_norm = None
        if self.reads_source:
            cross = self.cross_attention(x, context.memory, context.source, cache.cross_attention, changes)
            cross_norm = self.cross_attention_norm(x, cross.output, changes)
            x = cross_norm.output

        ffn = self.ffn(x)
        ffn_norm = self.ffn_norm(x, ffn.output, changes)

        return block_trace(
            self_attention=attention, self_attention_norm=attention_norm,
            cross_attention=cross, cross_attention_norm=cross_norm,
            ffn=ffn, ffn_norm=ffn_norm,
        )  # fmt: skip
