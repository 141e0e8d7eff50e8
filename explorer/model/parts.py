"""Builds the parts that a config asks for. With the default config, each is the paper's."""

from explorer.model.add_norm import LayerNorm
from explorer.model.attention import MultiHeadAttention
from explorer.model.backend import nn
from explorer.model.block import Block
from explorer.model.config import Config, PositionScheme
from explorer.model.embedding import Embedding
from explorer.model.feed_forward import FeedForward
from explorer.model.interventions import Side
from explorer.model.stack import Stack
from explorer.model.variants.activations import ACTIVATIONS
from explorer.model.variants.gated_ffn import GatedFeedForward
from explorer.model.variants.learned_positions import LearnedEmbedding
from explorer.model.variants.llama_attention import LlamaAttention
from explorer.model.variants.no_positions import BareEmbedding
from explorer.model.variants.norm_first import NormFirstBlock
from explorer.model.variants.relative_positions import BiasedAttention, RelativePositionBias
from explorer.model.variants.rms_norm import RMSNorm
from explorer.model.variants.scaled_output import ScaledLinear
from explorer.model.variants.segments import SegmentedEmbedding

EMBEDDINGS: dict[PositionScheme, type[Embedding]] = {
    "sinusoidal": Embedding,
    "learned": LearnedEmbedding,
    "relative": BareEmbedding,
    "rotary": BareEmbedding,
}


def stack(config: Config, side: Side) -> Stack:
    embedding = SegmentedEmbedding if config.segments else EMBEDDINGS[config.positions]
    layers = config.encoder_layers if side == "encoder" else config.decoder_layers
    bias = RelativePositionBias(config, side) if config.positions == "relative" else None
    blocks = [block(config, side, layer, bias) for layer in range(layers)]
    final_norm = norm(config) if config.norm_first else None  # for the last sum
    return Stack(side, embedding(config, side), blocks, final_norm)


def block(config: Config, side: Side, layer: int, bias: RelativePositionBias | None) -> Block:
    """Return one layer, whose parts are named as in a saved trace so that an `Edit` can find them."""
    name = f"{side}.{layer}"
    cross_attention = None
    if side == "decoder" and config.encoder_layers:
        cross_attention = MultiHeadAttention(f"{name}.cross_attention", config, "cross", layer)
    return (NormFirstBlock if config.norm_first else Block)(
        name,
        self_attention(f"{name}.self_attention", config, side, layer, bias),
        cross_attention,
        feed_forward(f"{name}.ffn", config),
        lambda: norm(config),
    )


def self_attention(
    name: str, config: Config, side: Side, layer: int, bias: RelativePositionBias | None
) -> MultiHeadAttention:
    if bias is not None:
        return BiasedAttention(name, config, side, layer, bias)
    if config.positions == "rotary" or config.qk_norm or config.key_value_heads:
        return LlamaAttention(name, config, side, layer)
    return MultiHeadAttention(name, config, side, layer)


def feed_forward(name: str, config: Config) -> nn.Module:
    kind = GatedFeedForward if config.gated_ffn else FeedForward
    return kind(name, config, ACTIVATIONS[config.activation])


def norm(config: Config) -> nn.Module:
    kind = RMSNorm if config.norm == "rms" else LayerNorm
    return kind(config.d_model, config.norm_epsilon)


def output_layer(config: Config) -> nn.Linear:
    kind = ScaledLinear if config.scale_output else nn.Linear
    return kind(config.d_model, config.target_vocab, config.has_bias("linear"))
