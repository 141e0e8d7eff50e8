"""A model's learned numbers and small functions in NumPy, for the screens that show them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from jaxtyping import Float

from explorer.arrays import Array, Vector
from explorer.model import Interventions
from explorer.model.backend import as_numpy, xp
from explorer.model.interventions import Side
from explorer.model.positions import sinusoids
from explorer.model.shapes import Model, stack_of
from explorer.model.trace import NormTrace
from explorer.model.variants.activations import ACTIVATIONS
from explorer.model.variants.rotary_positions import plain_speeds, speeds
from explorer.model.variants.rotary_scaling import speed_shares


class Linear(NamedTuple):
    weight: Float[Array, "output input"]
    bias: Vector | None

    def __call__(self, x: Float[Array, " input"]) -> Float[Array, " output"]:
        return self.weight @ x + (0 if self.bias is None else self.bias)


class Norm(NamedTuple):
    gamma: Vector
    beta: Vector | None  # an RMS norm has none
    epsilon: float


@dataclass(frozen=True)
class Parameters:
    """A path is a module's name in the model, such as `encoder.layers.0.ffn.w_1`."""

    model: Model

    def linear(self, path: str) -> Linear:
        layer: Any = self.model.get_submodule(path)
        return Linear(as_numpy(layer.weight), None if layer.bias is None else as_numpy(layer.bias))

    def norm(self, path: str) -> Norm:
        norm: Any = self.model.get_submodule(path)
        return Norm(as_numpy(norm.gamma), None if norm.beta is None else as_numpy(norm.beta), norm.epsilon)

    def embeddings(self, side: Side) -> Float[Array, "vocab d_model"]:
        return as_numpy(stack_of(self.model, side).embedding.table)

    def positions(self, side: Side, count: int) -> Float[Array, "token d_model"] | None:
        """Return what is added at the first `count` positions, or None if this model adds nothing."""
        added = stack_of(self.model, side).embedding.positions(0, count)
        return None if added is None else as_numpy(added)

    def sinusoids(self, count: int) -> Float[Array, "token d_model"]:
        """Return the paper's positional encoding at this model's width, whether or not it uses it."""
        return as_numpy(sinusoids(0, count, self.model.config.d_model))

    def rotary_speeds(self) -> Float[Array, " pair"]:
        """Return each pair's angle per position, as the model turns it."""
        return as_numpy(speeds(self.model.config))

    def rotary_slowing(self) -> tuple[Float[Array, " pair"], Float[Array, " pair"]]:
        """Return each pair's speed before any scaling, and the share of it that scaling leaves."""
        config = self.model.config
        assert config.rotary_scaling
        plain = xp.as_tensor(plain_speeds(config), dtype=xp.float64)
        return as_numpy(plain), as_numpy(speed_shares(plain, config.rotary_scaling))

    def activation(self, x: Float[Array, "*any"]) -> Float[Array, "*any"]:
        """Return what the FFN's activation makes of these values."""
        return as_numpy(ACTIVATIONS[self.model.config.activation](xp.as_tensor(x)))

    def normalise(self, path: str, x: Vector, changes: Interventions) -> NormTrace[Array]:
        """Return one vector's way through a norm whose steps the trace does not keep."""
        steps = self.model.get_submodule(path)(xp.as_tensor(x[None]), changes)
        return NormTrace(input=x, normalized=as_numpy(steps.normalized[0]), output=as_numpy(steps.output[0]))
