"""A loaded model with everything needed to run it on text."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from explorer.checkpoints.generation import Generation
from explorer.checkpoints.record import Record, read_record
from explorer.errors import Problem
from explorer.model import Config, Part
from explorer.model.description import Shape, Side, describe
from explorer.model.shapes import Model
from explorer.model.untrained import untrained_model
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
    def config(self) -> Config:
        return self.model.config

    @property
    def shape(self) -> Shape:
        return describe(self.model.config).shape

    def tokenizer(self, side: Side) -> Tokenizer:
        return self.source if side == "encoder" else self.target

    @cached_property
    def parameter_count(self) -> int:
        """How many numbers the model has learned. Tied matrices count once."""
        return sum(math.prod(parameter.shape) for _, parameter in self.model.named_parameters())

    @cached_property
    def record(self) -> Record | None:
        """The record of the model's training; or None if that is missing or damaged."""
        with suppress(Problem):
            return read_record(self.folder)
        return None

    @cached_property
    def untrained(self) -> "Checkpoint":
        """This model with the random weights that its training began with; itself, if it has no record.

        There is one such copy, since caches know a checkpoint by its identity.
        """
        if self.record is None:
            return self
        model = untrained_model(self.model.config, self.record["seed"]).requires_grad_(False)
        return replace(self, trained=self, model=model)
