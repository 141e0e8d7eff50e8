"""Changes to one forward pass. They travel as an argument, so the model itself never changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, NamedTuple

from jaxtyping import Float

from explorer.model.axes import HeadVectors
from explorer.model.backend import Tensor, xp

Side = Literal["encoder", "decoder"]
AttentionKind = Literal["encoder", "decoder", "cross"]
Activations = Float[Tensor, "*batch token unit"]


class Part(StrEnum):
    FUTURE_MASK = "future-mask"
    ENCODER_POSITIONS = "encoder-positions"
    DECODER_POSITIONS = "decoder-positions"
    SCALING = "scaling"
    CROSS_ATTENTION = "cross-attention"
    RESIDUAL = "residual"
    LAYER_NORM = "layer-norm"
    FFN = "ffn"


POSITIONS: dict[AttentionKind, Part] = {"encoder": Part.ENCODER_POSITIONS, "decoder": Part.DECODER_POSITIONS}


class Head(NamedTuple):
    """One attention head. `layer` and `number` count from 0; the printed name counts from 1."""

    kind: AttentionKind
    layer: int
    number: int

    def __str__(self) -> str:
        return f"{self.kind}.{self.layer + 1}.{self.number + 1}"


@dataclass(frozen=True)
class Edit:
    """Adds a value to a named activation, or puts the value in its place. Positions count from 0.

    Steering: `Edit("encoder.output", direction, add=True)`
    Patching: `Edit("encoder.1.output", vector, token=2)`
    Clamping: `Edit("encoder.0.ffn.hidden", 25.0, unit=569)`
    """

    name: str  # as in a saved trace; `describe(config).activations` lists them
    value: float | Sequence[float] | Tensor
    add: bool = False
    token: int | None = None  # None is every token
    unit: int | None = None  # None is every unit of the vector

    def applied_to(self, x: Activations, first: int) -> Activations:
        """Return `x` after the edit. `first` is the position of its first token."""
        value = xp.as_tensor(self.value, dtype=x.dtype, device=x.device)
        tokens = xp.arange(first, first + x.shape[-2], device=x.device)[:, None]
        units = xp.arange(x.shape[-1], device=x.device)
        at_token = tokens == (tokens if self.token is None else self.token)
        at_unit = units == (units if self.unit is None else self.unit)
        return xp.where(at_token & at_unit, x + value if self.add else value, x)


def _keep_everything(x: Tensor) -> Tensor:
    return x


@dataclass(frozen=True)
class Interventions:
    off: frozenset[Part | Head] = frozenset()
    edits: tuple[Edit, ...] = ()
    dropout: Callable[[Tensor], Tensor] = _keep_everything  # only training passes another
    first: int = 0  # the position at which this pass begins, after the tokens in the KV cache

    def keeps(self, part: Part | Head) -> bool:
        return part not in self.off

    def silence(self, heads: Sequence[Head], results: HeadVectors) -> HeadVectors:
        """Return the heads' results, with zeros for those that are off."""
        if self.off.isdisjoint(heads):
            return results
        kept = xp.as_tensor([self.keeps(head) for head in heads], device=results.device)
        return results * kept[:, None, None]

    def edit(self, name: str, x: Activations) -> Activations:
        """Return the activation of that name, after any edits to it."""
        for edit in self.edits:
            if edit.name == name:
                x = edit.applied_to(x, self.first)
        return x

    def from_position(self, first: int) -> "Interventions":
        return replace(self, first=first)


UNCHANGED = Interventions()
