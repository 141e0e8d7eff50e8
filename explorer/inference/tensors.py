"""The border between the model's tensors and the NumPy arrays above it. Nothing is copied either way."""

from collections.abc import Callable, Sequence
from typing import Any, overload

import numpy as np
from jaxtyping import Int

from explorer.arrays import Array
from explorer.model.axes import Padding
from explorer.model.backend import Tensor, as_numpy, xp
from explorer.model.trace import (
    AnyTrace,
    DecoderOnlyTrace,
    EncoderOnlyTrace,
    StackTrace,
    Trace,
    named_tensors,
)


@overload
def to_arrays(trace: Trace) -> Trace[Array]: ...
@overload
def to_arrays(trace: DecoderOnlyTrace) -> DecoderOnlyTrace[Array]: ...
@overload
def to_arrays(trace: EncoderOnlyTrace) -> EncoderOnlyTrace[Array]: ...
@overload
def to_arrays(trace: StackTrace) -> StackTrace[Array]: ...
def to_arrays(trace: Any) -> Any:
    return _converted(trace, as_numpy, {})


def to_tensors(trace: AnyTrace[Array]) -> AnyTrace:
    return _converted(trace, xp.as_tensor, {})


def bytes_held(trace: AnyTrace[Array]) -> int:
    """Return the trace's size in memory. An array that two records hold counts once."""
    return sum({id(array): array.nbytes for _, array in named_tensors(trace)}.values())


def as_ids(ids: Sequence[int] | Sequence[Sequence[int]] | Array) -> Int[Tensor, "..."]:
    return xp.as_tensor(np.asarray(ids, np.int64))


def padded(texts: Sequence[Sequence[int]]) -> tuple[Int[Tensor, "batch token"], Padding]:
    """Return texts of different lengths as one batch of ids, and where that was filled up."""
    longest = max(map(len, texts))
    ids = as_ids([[*text, *[-1] * (longest - len(text))] for text in texts])
    return ids.clip(min=0), ids < 0


def _converted(part: Any, convert: Callable[[Any], object], done: dict[int, object]) -> Any:
    if isinstance(part, Tensor | Array):
        return done[id(part)] if id(part) in done else done.setdefault(id(part), convert(part))
    if isinstance(part, tuple):
        return tuple(_converted(layer, convert, done) for layer in part)
    if part is None or isinstance(part, float):
        return part
    return type(part)(**{name: _converted(value, convert, done) for name, value in vars(part).items()})
