"""Texts of different lengths as one batch, and one text's records back out of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from jaxtyping import Int
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from explorer.model.axes import Padding
from explorer.model.trace import Layer, StackTrace

SCORES = ("products", "scores", "masked_scores", "weights")


def padded(texts: Sequence[list[int]]) -> tuple[Int[Tensor, "batch token"], Padding]:
    ids = pad_sequence([torch.tensor(text) for text in texts], batch_first=True, padding_value=-1)
    return ids.clamp(min=0), ids < 0


def unpadded(batch: StackTrace[Layer], row: int, tokens: int, source_tokens: int) -> StackTrace[Layer]:
    """A copy, or it would keep the whole batch in memory."""
    copies: dict[int, Tensor] = {}  # one record's output is often the next one's input

    def copied(name: str, value: Any, keys: int) -> Any:
        if isinstance(value, Tensor):
            if id(value) not in copies:
                copies[id(value)] = _cut(name, value, row, tokens, keys).clone()
            return copies[id(value)]
        if isinstance(value, tuple):
            return tuple(copied(name, layer, keys) for layer in value)
        if value is None or isinstance(value, float):
            return value
        keys = source_tokens if name == "cross_attention" else keys
        return replace(value, **{field: copied(field, one, keys) for field, one in vars(value).items()})

    stack: StackTrace[Layer] = copied("stack", batch, tokens)
    return stack


def _cut(name: str, tensor: Tensor, row: int, tokens: int, keys: int) -> Tensor:
    """A field's name tells its axes: see `model/trace.py`."""
    if name == "positions":
        return tensor[:tokens]
    if name == "position_bias":
        return tensor[:, :tokens, :keys]
    if name in SCORES:
        return tensor[row, :, :tokens, :keys]
    return tensor[row, ..., : keys if name in ("keys", "values") else tokens, :]
