"""The classes that a stack is built from. Later models swap some of the paper's for their `variants/`."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import nn

from explorer.model.add_norm import LayerNorm
from explorer.model.attention import MultiHeadAttention
from explorer.model.config import Config
from explorer.model.embedding import Embedding
from explorer.model.feed_forward import FeedForward


@dataclass(frozen=True)
class Kit:
    embedding: type[Embedding] = Embedding
    self_attention: type[MultiHeadAttention] = MultiHeadAttention
    ffn: Callable[[Config], nn.Module] = FeedForward
    norm: Callable[[Config], nn.Module] = LayerNorm
