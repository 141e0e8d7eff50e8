"""The sizes and features of a model. The defaults are the paper's choices."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Activation = Literal["relu", "gelu", "gelu_tanh", "swish"]
NormKind = Literal["layer", "rms"]
PositionScheme = Literal["sinusoidal", "relative", "learned", "rotary"]


@dataclass(frozen=True)
class Config:
    source_vocab: int
    target_vocab: int
    d_model: int
    d_head: int
    d_ffn: int
    heads: int
    encoder_layers: int  # 0 in a decoder-only model
    decoder_layers: int  # 0 in an encoder-only model

    # The rest chooses among later models' variants. A first reading can stop here.

    norm_first: bool = False  # normalise before each sublayer instead of after the sum
    norm: NormKind = "layer"
    norm_epsilon: float = 1e-5

    positions: PositionScheme = "sinusoidal"
    relative_buckets: int = 32
    relative_max_distance: int = 128

    scale_embeddings: bool = True  # multiply by √d_model
    scale_scores: bool = True  # divide by √d_head
    scale_output: bool = False  # divide the decoder's output by √d_model

    biases: bool = True
    activation: Activation = "relu"
    gated_ffn: bool = False

    learned_positions: int = 512  # the rows of a learned position table
    rotary_base: float = 10000.0
    rotary_scaling: "RotaryScaling | None" = None
    qk_norm: bool = False  # normalise each head's query and key
    key_value_heads: int | None = None  # when there are fewer than `heads`
    unbiased: frozenset[str] = frozenset()  # matrices, such as "w_o", that have no bias though the rest do
    segments: int = 0  # the rows of a segment table; with one, the embedding is also normalised
    output_transform: bool = False  # one more small network before the output layer

    def has_bias(self, matrix: str) -> bool:
        return self.biases and matrix not in self.unbiased

    @property
    def key_value_width(self) -> int:
        return (self.key_value_heads or self.heads) * self.d_head


class RotaryScaling(NamedTuple):
    """Which rotary pairs are slowed, judged by their turns over a text of the original length."""

    factor: float
    original_length: int  # in tokens
    slow_turns: float  # with fewer, a pair is slowed by the whole factor
    fast_turns: float  # with more, it keeps its speed
