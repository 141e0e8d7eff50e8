"""Stored tensors become a model, with every name and shape checked."""

from collections.abc import Set

import torch
from torch import Tensor

from explorer.checkpoints.refusals import unsupported
from explorer.errors import Problem
from explorer.model import Config
from explorer.model.config import Activation
from explorer.model.shapes import Model, build

# Our name for a parameter, and the names that a file may use for it, best first.
Names = dict[str, tuple[str, ...]]

ACTIVATIONS: dict[str, Activation] = {
    "relu": "relu",
    "gelu": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
    "silu": "swish",
    "swish": "swish",
}


def table_names(embedding: str, output: str, tied: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names to read the embedding table from, and the output layer.

    Where they are tied, either stands in for the other. But if both are stored, each is used.
    """
    return ((embedding, output), (output, embedding)) if tied else ((embedding,), (output,))


def activation_named(name: str) -> Activation:
    if name not in ACTIVATIONS:
        raise unsupported("activation", name)
    return ACTIVATIONS[name]


def linear_names(modules: dict[str, str], here: str = "", there: str = "") -> Names:
    """`modules` maps our names to theirs, within the layer whose prefixes are `here` and `there`."""
    return {
        f"{here}{ours}.{part}": (f"{there}{theirs}.{part}",)
        for ours, theirs in modules.items()
        for part in ("weight", "bias")
    }


def norm_names(modules: dict[str, str], here: str = "", there: str = "") -> Names:
    """The oldest files say gamma and beta, as we do."""
    return {
        f"{here}{ours}.{letter}": (f"{there}{theirs}.{part}", f"{there}{theirs}.{letter}")
        for ours, theirs in modules.items()
        for letter, part in (("gamma", "weight"), ("beta", "bias"))
    }


def assemble(
    config: Config, tensors: dict[str, Tensor], names: Names, unused: Set[str] = frozenset()
) -> Model:
    with torch.device("meta"):
        model = build(config)

    state, taken = {}, set[str]()
    for ours, expected in model.state_dict().items():
        theirs = next((name for name in names[ours] if name in tensors), None)
        if theirs is None:
            raise Problem("missing_tensor", name=names[ours][0])
        copies = (name for name in names[ours] if name in taken and tensors[name].equal(tensors[theirs]))
        theirs = next(copies, theirs)  # a table that is stored twice takes its memory once
        taken.add(theirs)
        if tensors[theirs].ndim == 2:
            tensors[theirs] = _by_columns(tensors[theirs])
        tensor = state[ours] = tensors[theirs]
        if tensor.shape != expected.shape:
            raise Problem("wrong_shape", name=theirs, found=list(tensor.shape), expected=list(expected.shape))
        if not tensor.sum().isfinite():
            raise Problem("not_finite", name=theirs)

    if unknown := tensors.keys() - {name for ours in state for name in names[ours]} - unused:
        raise Problem("unknown_tensor", name=min(unknown))
    model.load_state_dict(state, assign=True)
    return model.requires_grad_(False)


def _by_columns(matrix: Tensor) -> Tensor:
    """The same numbers, laid out in memory column by column. A CPU multiplies by that faster."""
    transposed = matrix.T.contiguous()
    return transposed.T
