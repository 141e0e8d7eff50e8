"""One layer of either stack (section 3.1 of the paper)."""

from collections.abc import Callable
from typing import NamedTuple

from explorer.model.add_norm import AddNorm
from explorer.model.axes import Mask, Memory, Vectors
from explorer.model.backend import nn
from explorer.model.interventions import Interventions, Part
from explorer.model.kv_cache import LayerCache
from explorer.model.trace import BlockTrace


class Context(NamedTuple):
    """What every layer of a stack is given besides its input."""

    mask: Mask | None  # for self-attention
    memory: Memory | None  # the encoder's output, for cross-attention
    memory_mask: Mask | None


class Block(nn.Module):
    """Self-attention, cross-attention if there is a source to read, and the FFN; each with Add & Norm."""

    def __init__(
        self,
        name: str,
        self_attention: nn.Module,
        cross_attention: nn.Module | None,
        ffn: nn.Module,
        new_norm: Callable[[], nn.Module],
    ) -> None:
        super().__init__()
        self.name, self.reads_source = name, cross_attention is not None
        self.self_attention = self_attention
        self.self_attention_norm = AddNorm(new_norm())
        if cross_attention is not None:
            self.cross_attention = cross_attention
            self.cross_attention_norm = AddNorm(new_norm(), Part.CROSS_ATTENTION)
        self.ffn = ffn
        self.ffn_norm = AddNorm(new_norm(), Part.FFN)

    def forward(self, x: Vectors, context: Context, cache: LayerCache, changes: Interventions) -> BlockTrace:
        mask, memory, memory_mask = context

        attention = self.self_attention(x, x, mask, cache.self_attention, changes)
        attention_norm = self.self_attention_norm(x, attention.output, changes)
        x = attention_norm.output

        cross = cross_norm = None
        if self.reads_source:
            cross = self.cross_attention(x, memory, memory_mask, cache.cross_attention, changes)
            cross_norm = self.cross_attention_norm(x, cross.output, changes)
            x = cross_norm.output

        ffn = self.ffn(x, changes)
        ffn_norm = self.ffn_norm(x, ffn.output, changes)

        return BlockTrace(
            self_attention=attention, self_attention_norm=attention_norm,
            cross_attention=cross, cross_attention_norm=cross_norm,
            ffn=ffn, ffn_norm=ffn_norm, output=changes.edit(f"{self.name}.output", ffn_norm.output),
        )  # fmt: skip
