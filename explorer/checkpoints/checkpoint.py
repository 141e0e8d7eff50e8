"""A loaded model with everything needed to run it on text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from explorer.checkpoints.generation import Generation
from explorer.model import Part
from explorer.model.description import Shape, Side, describe
from explorer.model.shapes import Model
from explorer.tokenization import Tokenizer


@dataclass(frozen=True, eq=False)
class Checkpoint:
    name: str
    folder: Path
    family: str
    model: Model = field(repr=False)
    source: Tokenizer = field(repr=False)
    target: Tokenizer = field(repr=False)
    generation: Generation
    tasks: Mapping[str, str]  # each task's prompt, for `str.format`; the first is the one to open on
    left_out: frozenset[Part] = frozenset()  # it was trained without these, so every run leaves them out too
    trained: "Checkpoint | None" = field(default=None, repr=False)  # set on an untrained copy

    @property
    def shape(self) -> Shape:
        return describe(self.model.config).shape

    def tokenizer(self, side: Side) -> Tokenizer:
        return self.source if side == "encoder" else self.target

    @cached_property
    def parameter_count(self) -> int:
        """Tied matrices count once."""
        return sum({p.data_ptr(): p.numel() for p in self.model.parameters()}.values())
