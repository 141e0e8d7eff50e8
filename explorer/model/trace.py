"""What a forward pass returns: every intermediate value, in frozen records.

The model fills them with its tensors. The lesson reads the same records as NumPy arrays: `Trace[Array]`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Generic, NamedTuple, cast

import numpy as np
from jaxtyping import Float, Int
from typing_extensions import TypeVar

from explorer.model.axes import HeadVectors, ScoreBias, Scores
from explorer.model.backend import Tensor
from explorer.model.interventions import Side

T = TypeVar("T", Tensor, np.ndarray, default=Tensor)


@dataclass(frozen=True, kw_only=True)
class NormTrace(Generic[T]):
    input: Float[T, "*batch token d_model"]
    normalized: Float[T, "*batch token d_model"]  # before γ and β
    output: Float[T, "*batch token d_model"]

    @property
    def mean(self) -> Float[T, "*batch token"]:
        return self.input.mean(-1)

    @property
    def deviation(self) -> Float[T, "*batch token"]:
        return ((self.input - self.mean[..., None]) ** 2).mean(-1) ** 0.5


@dataclass(frozen=True, kw_only=True)
class EmbeddingTrace(Generic[T]):
    looked_up: Float[T, "*batch token d_model"]  # rows of the embedding table
    scaled: Float[T, "*batch token d_model"]
    positions: Float[T, "token d_model"] | None  # None when no positional encoding is added
    output: Float[T, "*batch token d_model"]


@dataclass(frozen=True, kw_only=True)
class SegmentedEmbeddingTrace(EmbeddingTrace[T]):
    """BERT's embedding, which also adds a segment's vector and normalises the sum."""

    segment: Float[T, " d_model"]
    norm: NormTrace[T]


class AttentionSteps(NamedTuple):
    """The steps of equation 1."""

    products: Scores
    scores: Scores
    masked: Scores
    weights: Scores
    mix: HeadVectors
    position_bias: ScoreBias | None = None  # none in the paper


@dataclass(frozen=True, kw_only=True)
class AttentionTrace(Generic[T]):
    queries: Float[T, "*batch head token d_head"]
    keys: Float[T, "*batch head key d_head"]
    values: Float[T, "*batch head key d_head"]
    products: Float[T, "*batch head token key"]  # QKᵀ
    divisor: float  # √d_head, or 1 without scaling
    position_bias: Float[T, "head token key"] | None  # none in the paper
    scores: Float[T, "*batch head token key"]  # products / divisor + position_bias
    masked_scores: Float[T, "*batch head token key"]  # −∞ where a key is hidden
    weights: Float[T, "*batch head token key"]
    head_outputs: Float[T, "*batch head token d_head"]  # weights @ values; zero for a removed head
    output: Float[T, "*batch token d_model"]


@dataclass(frozen=True, kw_only=True)
class FeedForwardTrace(Generic[T]):
    input: Float[T, "*batch token d_model"]
    pre_activation: Float[T, "*batch token d_ffn"]
    activated: Float[T, "*batch token d_ffn"]
    gate: Float[T, "*batch token d_ffn"] | None = None  # a gated network multiplies `activated` by this
    hidden: Float[T, "*batch token d_ffn"]
    output: Float[T, "*batch token d_model"]


@dataclass(frozen=True, kw_only=True)
class AddNormTrace(Generic[T]):
    input: Float[T, "*batch token d_model"]
    correction: Float[T, "*batch token d_model"]  # what the sublayer adds
    sum: Float[T, "*batch token d_model"]
    norm: NormTrace[T]  # of the sum; of the input in a norm-first model
    output: Float[T, "*batch token d_model"]


@dataclass(frozen=True, kw_only=True)
class BlockTrace(Generic[T]):
    self_attention: AttentionTrace[T]
    self_attention_norm: AddNormTrace[T]
    cross_attention: AttentionTrace[T] | None  # None in a block that has no source to read
    cross_attention_norm: AddNormTrace[T] | None
    ffn: FeedForwardTrace[T]
    ffn_norm: AddNormTrace[T]
    output: Float[T, "*batch token d_model"]


@dataclass(frozen=True, kw_only=True)
class StackTrace(Generic[T]):
    embedding: EmbeddingTrace[T]
    layers: tuple[BlockTrace[T], ...]
    final_norm: NormTrace[T] | None  # only norm-first models have one
    output: Float[T, "*batch token d_model"]


@dataclass(frozen=True, kw_only=True)
class Trace(Generic[T]):
    source_ids: Int[T, "*batch source"]
    decoder_ids: Int[T, "*batch token"]  # the decoder's input: the start token, then the output so far
    encoder: StackTrace[T]
    decoder: StackTrace[T]
    logits: Float[T, "*batch token vocab"]


@dataclass(frozen=True, kw_only=True)
class DecoderOnlyTrace(Generic[T]):
    decoder_ids: Int[T, "*batch token"]  # the prompt, then the output so far
    decoder: StackTrace[T]
    logits: Float[T, "*batch token vocab"]


@dataclass(frozen=True, kw_only=True)
class TransformTrace(Generic[T]):
    pre_activation: Float[T, "*batch token d_model"]
    norm: NormTrace[T]  # its input is the activation's result
    output: Float[T, "*batch token d_model"]


@dataclass(frozen=True, kw_only=True)
class EncoderOnlyTrace(Generic[T]):
    source_ids: Int[T, "*batch token"]
    encoder: StackTrace[T]
    transform: TransformTrace[T] | None
    logits: Float[T, "*batch token vocab"]


AnyTrace = Trace[T] | DecoderOnlyTrace[T] | EncoderOnlyTrace[T]


def stack_in(trace: AnyTrace[T], side: Side) -> StackTrace[T]:
    return cast(StackTrace[T], getattr(trace, side))


def ids_in(trace: AnyTrace[T], side: Side) -> Int[T, "*batch token"]:
    """Return the ids that this stack read."""
    return cast(T, getattr(trace, "source_ids" if side == "encoder" else "decoder_ids"))


def named_tensors(record: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Yield every tensor or array of a trace, with a name like `encoder.0.self_attention.weights`."""
    if isinstance(record, Tensor | np.ndarray):
        yield ".".join(path), record
    elif isinstance(record, tuple):
        for index, layer in enumerate(record):
            yield from named_tensors(layer, (*path[:-1], str(index)))
    elif is_dataclass(record):
        for field in fields(record):
            yield from named_tensors(getattr(record, field.name), (*path, field.name))
