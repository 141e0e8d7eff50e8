"""The sizes and features of a model. The defaults are the paper's choices."""

from dataclasses import dataclass
from typing import Literal

Activation = Literal["relu", "gelu", "gelu_tanh", "swish"]


@dataclass(frozen=True)
class Config:
    source_vocab: int
    target_vocab: int
    d_model: int
    d_head: int
    d_ffn: int
    heads: int
    encoder_layers: int
    decoder_layers: int

    norm_first: bool = False  # normalise before each sublayer instead of after the sum
    norm: Literal["layer", "rms"] = "layer"
    norm_epsilon: float = 1e-5

    positions: Literal["sinusoidal", "relative"] = "sinusoidal"
    relative_buckets: int = 32
    relative_max_distance: int = 128

    scale_embeddings: bool = True  # multiply by √d_model
    scale_scores: bool = True  # divide by √d_head
    scale_output: bool = False  # divide the decoder's output by √d_model

    biases: bool = True
    activation: Activation = "relu"
    gated_ffn: bool = False
