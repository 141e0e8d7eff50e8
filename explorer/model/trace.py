"""What a forward pass returns: every intermediate value, in frozen records."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Generic, NamedTuple, TypeVar, cast

from torch import Tensor

from explorer.model.axes import (
    HeadVectors,
    Hidden,
    Ids,
    KeyVectors,
    Logits,
    PerToken,
    Positions,
    ScoreBias,
    Scores,
    SourceIds,
    Vectors,
)
from explorer.model.context import Cache, KeyValues, LayerCache
from explorer.model.interventions import Side


@dataclass(frozen=True, kw_only=True)
class EmbeddingTrace:
    looked_up: Vectors  # rows of the embedding table
    scaled: Vectors
    positions: Positions | None  # None when no positional encoding is added
    output: Vectors


class AttentionSteps(NamedTuple):
    """The steps of equation 1."""

    products: Scores
    scores: Scores
    masked: Scores
    weights: Scores
    mix: HeadVectors


@dataclass(frozen=True, kw_only=True)
class AttentionTrace:
    queries: HeadVectors
    keys: KeyVectors
    values: KeyVectors
    products: Scores  # QKᵀ
    divisor: float  # √d_head, or 1 without scaling
    position_bias: ScoreBias | None = None  # none in the paper
    scores: Scores  # products / divisor + position_bias
    masked_scores: Scores  # −∞ where a key is hidden
    weights: Scores
    head_outputs: HeadVectors  # weights @ values; zero for a removed head
    output: Vectors

    @property
    def cache(self) -> KeyValues:
        return KeyValues(self.keys, self.values)


@dataclass(frozen=True, kw_only=True)
class FeedForwardTrace:
    input: Vectors
    pre_activation: Hidden
    activated: Hidden
    gate: Hidden | None = None  # a gated network multiplies `activated` by this second projection
    hidden: Hidden
    output: Vectors


@dataclass(frozen=True, kw_only=True)
class NormTrace:
    input: Vectors
    normalized: Vectors  # before γ and β
    output: Vectors

    @property
    def mean(self) -> PerToken:
        return self.input.mean(-1)

    @property
    def deviation(self) -> PerToken:
        return self.input.std(-1, correction=0)


@dataclass(frozen=True, kw_only=True)
class AddNormTrace:
    input: Vectors
    correction: Vectors  # what the sublayer adds
    sum: Vectors
    norm: NormTrace  # of the sum; of the input in a norm-first model
    output: Vectors


@dataclass(frozen=True, kw_only=True)
class BlockTrace:
    self_attention: AttentionTrace
    self_attention_norm: AddNormTrace
    ffn: FeedForwardTrace
    ffn_norm: AddNormTrace
    output: Vectors

    @property
    def cache(self) -> LayerCache:
        return LayerCache(self.self_attention.cache)


@dataclass(frozen=True, kw_only=True)
class CrossBlockTrace(BlockTrace):
    """A block that also reads the source, between its self-attention and its FFN."""

    cross_attention: AttentionTrace
    cross_attention_norm: AddNormTrace

    @property
    def cache(self) -> LayerCache:
        return LayerCache(self.self_attention.cache, self.cross_attention.cache)


def block_trace(
    self_attention: AttentionTrace,
    self_attention_norm: AddNormTrace,
    cross_attention: AttentionTrace | None,
    cross_attention_norm: AddNormTrace | None,
    ffn: FeedForwardTrace,
    ffn_norm: AddNormTrace,
) -> BlockTrace:
    if cross_attention is None or cross_attention_norm is None:
        return BlockTrace(
            self_attention=self_attention, self_attention_norm=self_attention_norm,
            ffn=ffn, ffn_norm=ffn_norm, output=ffn_norm.output,
        )  # fmt: skip
    return CrossBlockTrace(
        self_attention=self_attention, self_attention_norm=self_attention_norm,
        cross_attention=cross_attention, cross_attention_norm=cross_attention_norm,
        ffn=ffn, ffn_norm=ffn_norm, output=ffn_norm.output,
    )  # fmt: skip


Layer = TypeVar("Layer", bound=BlockTrace, covariant=True)


@dataclass(frozen=True, kw_only=True)
class StackTrace(Generic[Layer]):
    embedding: EmbeddingTrace
    layers: tuple[Layer, ...]
    final_norm: NormTrace | None = None  # only norm-first models have one
    output: Vectors

    @property
    def cache(self) -> Cache:
        return tuple(layer.cache for layer in self.layers)


EncoderTrace = StackTrace[BlockTrace]
DecoderTrace = StackTrace[CrossBlockTrace]


@dataclass(frozen=True, kw_only=True)
class Trace:
    source_ids: SourceIds
    decoder_ids: Ids  # the decoder's input: the start token, then the output so far
    encoder: EncoderTrace
    decoder: DecoderTrace
    logits: Logits


@dataclass(frozen=True, kw_only=True)
class DecoderOnlyTrace:
    decoder_ids: Ids  # the prompt, then the output so far
    decoder: StackTrace[BlockTrace]
    logits: Logits


@dataclass(frozen=True, kw_only=True)
class TransformTrace:
    pre_activation: Vectors
    norm: NormTrace  # its input is the activation's result
    output: Vectors


@dataclass(frozen=True, kw_only=True)
class EncoderOnlyTrace:
    source_ids: Ids
    encoder: EncoderTrace
    transform: TransformTrace | None
    logits: Logits


AnyTrace = Trace | DecoderOnlyTrace | EncoderOnlyTrace


def stack_in(trace: AnyTrace, side: Side) -> StackTrace[BlockTrace]:
    return cast(StackTrace[BlockTrace], getattr(trace, side))


def ids_in(trace: AnyTrace, side: Side) -> Ids:
    """What that stack read."""
    return cast(Ids, getattr(trace, "source_ids" if side == "encoder" else "decoder_ids"))


def named_tensors(record: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Tensor]]:
    """Every tensor, with a name like `encoder.0.self_attention.weights`."""
    if isinstance(record, Tensor):
        yield ".".join(path), record
    elif isinstance(record, tuple):
        for index, layer in enumerate(record):
            yield from named_tensors(layer, (*path[:-1], str(index)))
    elif is_dataclass(record):
        for field in fields(record):
            yield from named_tensors(getattr(record, field.name), (*path, field.name))
