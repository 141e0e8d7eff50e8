"""The norm before each sublayer (GPT-2, T5, Llama): x + Sublayer(Norm(x)). The sum stays as it is."""

from explorer.model.add_norm import AddNorm
from explorer.model.axes import Vectors
from explorer.model.block import Block, Context
from explorer.model.interventions import Interventions
from explorer.model.kv_cache import LayerCache
from explorer.model.trace import AddNormTrace, BlockTrace, NormTrace


class NormFirstBlock(Block):
    """The paper's block, with the same parts in another order."""

    def forward(self, x: Vectors, context: Context, cache: LayerCache, changes: Interventions) -> BlockTrace:
        mask, memory, memory_mask = context

        norm = self.self_attention_norm.norm(x, changes)
        attention = self.self_attention(norm.output, norm.output, mask, cache.self_attention, changes)
        attention_sum = add(self.self_attention_norm, norm, attention.output, changes)
        x = attention_sum.output

        cross = cross_sum = None
        if self.reads_source:
            norm = self.cross_attention_norm.norm(x, changes)
            cross = self.cross_attention(norm.output, memory, memory_mask, cache.cross_attention, changes)
            cross_sum = add(self.cross_attention_norm, norm, cross.output, changes)
            x = cross_sum.output

        norm = self.ffn_norm.norm(x, changes)
        ffn = self.ffn(norm.output, changes)
        ffn_sum = add(self.ffn_norm, norm, ffn.output, changes)

        return BlockTrace(
            self_attention=attention, self_attention_norm=attention_sum,
            cross_attention=cross, cross_attention_norm=cross_sum,
            ffn=ffn, ffn_norm=ffn_sum, output=changes.edit(f"{self.name}.output", ffn_sum.output),
        )  # fmt: skip


def add(residual: AddNorm, norm: NormTrace, result: Vectors, changes: Interventions) -> AddNormTrace:
    """Return the residual sum. The result is added to the norm's input, not to its output."""
    correction, total = residual.add(norm.input, result, changes)
    return AddNormTrace(input=norm.input, correction=correction, sum=total, norm=norm, output=total)
