"""The functions of `torch` and `torch.nn.functional` that the model calls, in NumPy."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy import (
    arange,
    asarray,
    concatenate,
    cos,
    float32,
    float64,
    int64,
    log,
    ones,
    sin,
    sqrt,
    where,
    zeros_like,
)  # fmt: skip
from numpy.typing import NDArray

from explorer.model.backend.numpy_random import Generator

__all__ = [
    "Generator", "arange", "asarray", "concatenate", "cos", "float32", "float64", "int64", "log", "ones",
    "sin", "sqrt", "where", "zeros", "zeros_like",
]  # fmt: skip

Array = NDArray[Any]

as_tensor = np.asarray
_device = ContextVar("device", default="cpu")
_erf = np.vectorize(math.erf, otypes=[float32])


def mean(x: Array, dim: int, keepdim: bool = False) -> Array:
    return x.mean(dim, keepdims=keepdim)


def softmax(x: Array, dim: int) -> Array:
    exponentials = np.exp(x - x.max(dim, keepdims=True))
    return exponentials / exponentials.sum(dim, keepdims=True)


def embedding(ids: Array, table: Array) -> Array:
    return table[ids]


def relu(x: Array) -> Array:
    return np.maximum(x, 0)


def gelu(x: Array, approximate: str = "none") -> Array:
    if approximate == "tanh":
        return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x))) / 2
    return x * (1 + _erf(x / math.sqrt(2))) / 2


def silu(x: Array) -> Array:
    return x / (1 + np.exp(-x))


def inference_mode() -> np.errstate:
    """Return a context without NumPy's overflow warnings: the caller looks for overflows itself."""
    return np.errstate(all="ignore")


@contextmanager
def device(name: str) -> Iterator[None]:
    """On the device "meta", parameters have shapes but take no memory."""
    before = _device.set(name)
    try:
        yield
    finally:
        _device.reset(before)


def zeros(shape: int | tuple[int, ...]) -> Array:
    return np.broadcast_to(float32(0), shape) if _device.get() == "meta" else np.zeros(shape, float32)
