"""What later models changed, one idea a file, and which of them a config asks for."""

from explorer.model.add_norm import LayerNorm
from explorer.model.attention import MultiHeadAttention
from explorer.model.block import Block
from explorer.model.config import Config, NormKind, PositionScheme
from explorer.model.embedding import Embedding
from explorer.model.feed_forward import FeedForward
from explorer.model.interventions import Side
from explorer.model.kit import Kit
from explorer.model.variants.gated_ffn import GatedFeedForward
from explorer.model.variants.learned_positions import LearnedEmbedding
from explorer.model.variants.no_positions import BareEmbedding
from explorer.model.variants.norm_first import NormFirstBlock
from explorer.model.variants.relative_positions import BiasedAttention, RelativePositionBias
from explorer.model.variants.rms_norm import RMSNorm
from explorer.model.variants.rotary_positions import RotaryAttention
from explorer.model.variants.segments import SegmentedEmbedding
from explorer.model.variants.shared_heads import SharedHeadsAttention

Norm = LayerNorm | RMSNorm


class SharedRotaryAttention(RotaryAttention, SharedHeadsAttention):
    """Both changes at once."""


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


def kit(config: Config) -> Kit:
    shares_heads = config.key_value_heads not in (None, config.heads)
    return Kit(
        embedding=SegmentedEmbedding if config.segments else EMBEDDINGS[config.positions],
        self_attention=SELF_ATTENTIONS[config.positions, shares_heads],
        ffn=GatedFeedForward if config.gated_ffn else FeedForward,
        norm=NORMS[config.norm],
    )


def block(config: Config) -> type[Block]:
    return NormFirstBlock if config.norm_first else Block


def position_bias(config: Config, side: Side) -> RelativePositionBias | None:
    return RelativePositionBias(config, side) if config.positions == "relative" else None


def final_norm(config: Config) -> Norm | None:
    """A norm-first stack has not normalised its last sum."""
    return NORMS[config.norm](config) if config.norm_first else None
