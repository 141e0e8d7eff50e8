"""Stored tensors become a model, with every name and shape checked."""

from collections.abc import Set

import torch
from torch import Tensor, nn

from explorer.checkpoints.reader import unsupported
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

    state = {}
    for ours, expected in model.state_dict().items():
        theirs = next((name for name in names[ours] if name in tensors), None)
        if theirs is None:
            raise Problem("missing_tensor", name=names[ours][0])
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
    for module in model.modules():
        _shorten_lookups(module)
    return model.requires_grad_(False)


def _shorten_lookups(module: nn.Module) -> None:
    """At each use of `self.w_q`, torch searches its own registers, which slows a small model noticeably.

    An ordinary attribute of the same name is found at once.
    """
    for name, child in module.named_children():
        module.__dict__[name] = child
    for name, parameter in module.named_parameters(recurse=False):
        module.__dict__[name] = parameter


def _by_columns(matrix: Tensor) -> Tensor:
    """The same numbers, laid out in memory column by column. A CPU multiplies by that faster."""
    transposed = matrix.T.contiguous()
    return transposed.T
