"""Changes to one forward pass. They travel as an argument, so the model itself never changes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple

from torch import Tensor

from explorer.model.axes import HeadVectors

Side = Literal["encoder", "decoder"]
AttentionKind = Literal["encoder", "decoder", "cross"]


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


def _keep_everything(x: Tensor) -> Tensor:
    return x


@dataclass(frozen=True)
class Interventions:
    off: frozenset[Part | Head] = frozenset()
    dropout: Callable[[Tensor], Tensor] = _keep_everything  # only training passes another

    def keeps(self, part: Part | Head) -> bool:
        return part not in self.off

    def silence(self, heads: Sequence[Head], results: HeadVectors) -> HeadVectors:
        """The heads' results, with zeros for those that are off."""
        if not self.off or self.off.isdisjoint(heads):
            return results
        kept = results.new_tensor([self.keeps(head) for head in heads])
        return results * kept[:, None, None]


UNCHANGED = Interventions()
