"""The classes of `torch.nn` that the model is built from, in NumPy. A module's arrays are its parameters."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from explorer.model.backend import numpy_random as init
from explorer.model.backend.numpy_ops import zeros

__all__ = ["Linear", "Module", "ModuleList", "Parameter", "init"]

Array = NDArray[Any]


def Parameter(values: Array, requires_grad: bool = True) -> Array:
    return np.asarray(values, np.float32)


class Module:
    forward: Any

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.forward(*arguments, **keywords)

    def get_submodule(self, path: str) -> "Module":
        return reduce(getattr, path.split("."), self)

    def named_parameters(self, remove_duplicate: bool = True) -> Iterator[tuple[str, Array]]:
        seen = set()
        for name, parameter in self._every_parameter(""):
            if not (remove_duplicate and id(parameter) in seen):
                seen.add(id(parameter))
                yield name, parameter

    def requires_grad_(self, _wanted: bool) -> Self:
        return self

    def _every_parameter(self, prefix: str) -> Iterator[tuple[str, Array]]:
        """Yield a module's own parameters and then its children's, as torch does."""
        members = vars(self).items()
        yield from ((prefix + name, one) for name, one in members if isinstance(one, np.ndarray))
        for name, child in members:
            if isinstance(child, Module):
                yield from child._every_parameter(f"{prefix}{name}.")


class ModuleList(Module):
    def __init__(self, modules: Iterable[Module]) -> None:
        vars(self).update((str(n), module) for n, module in enumerate(modules))

    def __iter__(self) -> Iterator[Module]:
        return iter(vars(self).values())


class Linear(Module):
    def __init__(self, in_features: int, out_features: int, bias: bool = True) -> None:
        self.in_features = in_features
        self.weight = zeros((out_features, in_features))
        self.bias = zeros(out_features) if bias else None

    def forward(self, x: Array) -> Array:
        # This is `x @ self.weight.T`. A browser has no BLAS, and there `einsum` is twice as quick.
        product = np.einsum("...i,oi->...o", x, self.weight)
        return product if self.bias is None else product + self.bias
