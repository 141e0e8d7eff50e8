"""What a forward pass returns: every intermediate value, in frozen records."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import NamedTuple

from torch import Tensor

from explorer.model.axes import HeadVectors, Hidden, Ids, Logits, PerToken, Scores, Vectors


class KeyValues(NamedTuple):
    keys: HeadVectors
    values: HeadVectors


class LayerCache(NamedTuple):
    """What a decoder layer need not compute again when one more token arrives."""

    self_attention: KeyValues
    cross_attention: KeyValues


Cache = tuple[LayerCache, ...]


@dataclass(frozen=True)
class EmbeddingTrace:
    looked_up: Vectors  # rows of the embedding table
    scaled: Vectors
    positions: Vectors | None  # None when no positional encoding is added
    output: Vectors


@dataclass(frozen=True)
class AttentionTrace:
    queries: HeadVectors
    keys: HeadVectors
    values: HeadVectors
    products: Scores  # QKᵀ
    divisor: float  # √d_head, or 1 without scaling
    position_bias: Scores | None
    scores: Scores  # products / divisor + position_bias
    masked_scores: Scores  # −∞ where a key is hidden
    weights: Scores
    head_outputs: HeadVectors  # weights @ values; zero for a removed head
    output: Vectors


@dataclass(frozen=True)
class FeedForwardTrace:
    input: Vectors
    pre_activation: Hidden
    activated: Hidden
    gate: Hidden | None  # a gated network multiplies `activated` by this second projection
    hidden: Hidden
    output: Vectors


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class AddNormTrace:
    input: Vectors
    correction: Vectors  # what the sublayer adds
    sum: Vectors
    norm: NormTrace  # of the sum; of the input in a norm-first model
    output: Vectors


@dataclass(frozen=True)
class EncoderLayerTrace:
    self_attention: AttentionTrace
    self_attention_norm: AddNormTrace
    ffn: FeedForwardTrace
    ffn_norm: AddNormTrace
    output: Vectors


@dataclass(frozen=True)
class DecoderLayerTrace:
    self_attention: AttentionTrace
    self_attention_norm: AddNormTrace
    cross_attention: AttentionTrace
    cross_attention_norm: AddNormTrace
    ffn: FeedForwardTrace
    ffn_norm: AddNormTrace
    output: Vectors


@dataclass(frozen=True)
class EncoderTrace:
    embedding: EmbeddingTrace
    layers: tuple[EncoderLayerTrace, ...]
    final_norm: NormTrace | None  # only norm-first models have one
    output: Vectors


@dataclass(frozen=True)
class DecoderTrace:
    embedding: EmbeddingTrace
    layers: tuple[DecoderLayerTrace, ...]
    final_norm: NormTrace | None
    output: Vectors

    @property
    def cache(self) -> Cache:
        return tuple(
            LayerCache(
                KeyValues(layer.self_attention.keys, layer.self_attention.values),
                KeyValues(layer.cross_attention.keys, layer.cross_attention.values),
            )
            for layer in self.layers
        )


@dataclass(frozen=True)
class Trace:
    source_ids: Ids
    decoder_ids: Ids  # the decoder's input: the start token, then the output so far
    encoder: EncoderTrace
    decoder: DecoderTrace
    logits: Logits


def named_tensors(record: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Tensor]]:
    """Every tensor in the order computed, with a name like `encoder.0.self_attention.weights`."""
    if isinstance(record, Tensor):
        yield ".".join(path), record
    elif isinstance(record, tuple):
        for index, layer in enumerate(record):
            yield from named_tensors(layer, (*path[:-1], str(index)))
    elif is_dataclass(record):
        for field in fields(record):
            yield from named_tensors(getattr(record, field.name), (*path, field.name))
