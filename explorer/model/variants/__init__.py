"""What later models changed, one idea a file, and which of them a config asks for."""

from typing import cast

from torch import nn

from explorer.model.add_norm import AddNorm, LayerNorm
from explorer.model.attention import MultiHeadAttention
from explorer.model.block import Block
from explorer.model.config import Config, NormKind, PositionScheme
from explorer.model.embedding import Embedding
from explorer.model.interventions import Side
from explorer.model.stack import Stack
from explorer.model.variants.gated_ffn import GatedFeedForward
from explorer.model.variants.later_stack import LaterStack
from explorer.model.variants.learned_positions import LearnedEmbedding
from explorer.model.variants.no_positions import BareEmbedding
from explorer.model.variants.norm_first import NormFirstBlock
from explorer.model.variants.qk_norm import NormedAttention
from explorer.model.variants.relative_positions import BiasedAttention, RelativePositionBias
from explorer.model.variants.rms_norm import RMSNorm
from explorer.model.variants.rotary_positions import RotaryAttention
from explorer.model.variants.scaled_output import ScaledLinear
from explorer.model.variants.segments import SegmentedEmbedding
from explorer.model.variants.shared_heads import SharedHeadsAttention

Norm = LayerNorm | RMSNorm


class SharedRotaryAttention(RotaryAttention, SharedHeadsAttention):
    """Both changes at once."""


class NormedRotaryAttention(RotaryAttention, NormedAttention):
    """Q and K are normalised first, and then turned."""


class SharedNormedRotaryAttention(NormedRotaryAttention, SharedHeadsAttention):
    """All three changes at once."""


NORMS: dict[NormKind, type[Norm]] = {"layer": LayerNorm, "rms": RMSNorm}
EMBEDDINGS: dict[PositionScheme, type[Embedding]] = {
    "sinusoidal": Embedding,
    "learned": LearnedEmbedding,
    "relative": BareEmbedding,
    "rotary": BareEmbedding,
}
# By position scheme, and whether heads share their keys and values.
SELF_ATTENTIONS: dict[tuple[PositionScheme, bool], type[MultiHeadAttention]] = {
    ("sinusoidal", False): MultiHeadAttention,
    ("sinusoidal", True): SharedHeadsAttention,
    ("learned", False): MultiHeadAttention,
    ("learned", True): SharedHeadsAttention,
    ("relative", False): BiasedAttention,
    ("rotary", False): RotaryAttention,
    ("rotary", True): SharedRotaryAttention,
}
WITH_QK_NORM: dict[type[MultiHeadAttention], type[MultiHeadAttention]] = {
    MultiHeadAttention: NormedAttention,
    RotaryAttention: NormedRotaryAttention,
    SharedRotaryAttention: SharedNormedRotaryAttention,
}


def swap_in(model: nn.Module, config: Config) -> None:
    """The model has just been built as the paper's. This replaces the parts that its config changes."""
    for name, stack in list(model.named_children()):
        if isinstance(stack, Stack):
            model.add_module(name, _stack(stack, config))
    if config.scale_output:
        model.linear = ScaledLinear(config.d_model, config.target_vocab, config.has_bias("linear"))


def _stack(stack: Stack, config: Config) -> Stack:
    embedding = SegmentedEmbedding if config.segments else EMBEDDINGS[config.positions]
    if embedding is not Embedding:
        stack.embedding = embedding(config, stack.side)
    for layer, block in enumerate(stack.layers):
        stack.layers[layer] = _block(cast(Block, block), config, stack.side, layer)

    bias = RelativePositionBias(config, stack.side) if config.positions == "relative" else None
    final_norm = NORMS[config.norm](config) if config.norm_first else None  # for the last sum
    return LaterStack(stack, bias, final_norm) if bias or final_norm else stack


def _block(block: Block, config: Config, side: Side, layer: int) -> Block:
    if config.norm_first:
        block = NormFirstBlock(config, side, layer, block.reads_source)
    attention = SELF_ATTENTIONS[config.positions, config.key_value_heads not in (None, config.heads)]
    if config.qk_norm:
        attention = WITH_QK_NORM[attention]
    if attention is not MultiHeadAttention:
        block.self_attention = attention(config, side, layer)
    if config.gated_ffn:
        block.ffn = GatedFeedForward(config)
    for child in block.children():
        if isinstance(child, AddNorm):
            child.norm = NORMS[config.norm](config)
    return block
