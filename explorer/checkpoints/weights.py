"""Stored tensors become a model, with every name and shape checked."""

from collections.abc import Set

import numpy as np

from explorer.arrays import Array
from explorer.checkpoints.refusals import unsupported
from explorer.errors import Problem
from explorer.model import Config
from explorer.model.backend import HAS_TORCH, nn, xp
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
    """Return the stored names to read the embedding table from, and those for the output layer.

    Where they are tied, either stands in for the other. But if both are stored, each is used.
    """
    return ((embedding, output), (output, embedding)) if tied else ((embedding,), (output,))


def activation_named(name: str) -> Activation:
    if name not in ACTIVATIONS:
        raise unsupported("activation", name)
    return ACTIVATIONS[name]


def linear_names(modules: dict[str, str], here: str = "", there: str = "") -> Names:
    """Return the names of weights and biases. `modules` maps ours to theirs, after `here` and `there`."""
    return {
        f"{here}{ours}.{part}": (f"{there}{theirs}.{part}",)
        for ours, theirs in modules.items()
        for part in ("weight", "bias")
    }


def norm_names(modules: dict[str, str], here: str = "", there: str = "") -> Names:
    """Return the names of the norms' gamma and beta, which newer files call weight and bias."""
    return {
        f"{here}{ours}.{letter}": (f"{there}{theirs}.{part}", f"{there}{theirs}.{letter}")
        for ours, theirs in modules.items()
        for letter, part in (("gamma", "weight"), ("beta", "bias"))
    }


def assemble(
    config: Config, tensors: dict[str, Array], names: Names, unused: Set[str] = frozenset()
) -> Model:
    """Return the model with these tensors as its parameters. Those that are stored once are tied."""
    with xp.device("meta"):  # shapes, with no numbers
        model = build(config)

    expected = dict(model.named_parameters(remove_duplicate=False))
    parameters: dict[str, nn.Parameter] = {}  # by the stored name
    for ours, placeholder in expected.items():
        theirs = _stored_name(names[ours], tensors, parameters.keys())
        found, wanted = list(tensors[theirs].shape), list(placeholder.shape)
        if found != wanted:
            raise Problem("wrong_shape", name=theirs, found=found, expected=wanted)
        if theirs not in parameters:
            # The same numbers either way; on a CPU, torch multiplies faster by columns, and NumPy by rows.
            tensors[theirs] = np.asarray(tensors[theirs], order="F" if HAS_TORCH else "C")
            if not np.isfinite(tensors[theirs]).all():
                raise Problem("not_finite", name=theirs)
            parameters[theirs] = nn.Parameter(xp.as_tensor(tensors[theirs]), requires_grad=False)
        module, _, attribute = ours.rpartition(".")
        setattr(model.get_submodule(module), attribute, parameters[theirs])

    if unknown := tensors.keys() - {name for ours in expected for name in names[ours]} - unused:
        raise Problem("unknown_tensor", name=min(unknown))
    return model


def _stored_name(candidates: tuple[str, ...], tensors: dict[str, Array], taken: Set[str]) -> str:
    """Return the best name that the file has; or that of an equal table in use, to take its memory once."""
    best = next((name for name in candidates if name in tensors), None)
    if best is None:
        raise Problem("missing_tensor", name=candidates[0])
    copies = (name for name in candidates if name in taken and np.array_equal(tensors[name], tensors[best]))
    return best if best in taken else next(copies, best)
