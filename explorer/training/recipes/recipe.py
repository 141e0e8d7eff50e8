"""What a task must say for the trainer to teach it."""

import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, Generic, NamedTuple, TypeVar

import torch
from torch import nn

from explorer.checkpoints import Checkpoint
from explorer.checkpoints.record import Attempt
from explorer.errors import Problem
from explorer.files.tables import Table
from explorer.inference import runs
from explorer.training.data.corpus import Row
from explorer.training.loop.loss import Loss
from explorer.training.loop.state import TokenizerFiles
from explorer.training.loop.trainer import HasTokens, Weights
from explorer.training.settings import Settings

M = TypeVar("M", bound=nn.Module)
S = TypeVar("S", bound=HasTokens)


class StartingPoint(NamedTuple):
    tokenizer: TokenizerFiles
    weights: Weights  # taken from the model that is continued; the rest start at random
    whole: bool = False  # whether those are all of that model, whose record then goes on


def is_tied(checkpoint: Checkpoint) -> bool:
    """Return whether the embeddings and the output layer are one table, as in every model trained here."""
    weights = checkpoint.model.state_dict()
    tables = (table for name, table in weights.items() if name.endswith(".embedding.table"))
    return all(torch.equal(table, weights["linear.weight"]) for table in tables)


class Recipe(ABC, Generic[M, S]):
    task: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]  # of the file of examples
    watch_columns: ClassVar[tuple[str, ...]] = ("text",)

    def __init__(self, rows: list[Row], settings: Settings, tokenizer: TokenizerFiles) -> None:
        self.rows = rows
        self.settings = settings
        self.tokenizer = tokenizer
        self.teacher: M | None = None

    @classmethod
    @abstractmethod
    def begin(cls, rows: list[Row], settings: Settings, origin: Checkpoint | None) -> StartingPoint:
        """Return a new vocabulary, or what can be taken from the finished model `origin`."""

    @abstractmethod
    def untrained(self) -> M: ...

    @abstractmethod
    def too_long(self) -> list[int]:
        """Return the indices of the rows that every epoch leaves out."""

    @abstractmethod
    def epoch(self, rng: random.Random) -> list[S]: ...

    @abstractmethod
    def loss(self, model: M, batch: S, generator: torch.Generator) -> Loss: ...

    @abstractmethod
    def write(self, folder: Path, weights: Weights) -> None:
        """Write the weights as an ordinary Hugging Face folder."""

    @classmethod
    @abstractmethod
    def inputs(cls, checkpoint: Checkpoint, row: Row) -> list[str]:
        """Return the texts that the model reads when this row is scored or watched."""

    @classmethod
    def usual_watched(cls, checkpoint: Checkpoint, row: Row) -> list[str]:
        """Return the texts of this row that the record follows, when the user has named none."""
        return cls.inputs(checkpoint, row)

    @classmethod
    def check(cls, checkpoint: Checkpoint, table: Table) -> None:
        """Refuse the first row that the model cannot read, before any work is spent on the others."""
        for line, row in zip(table.lines, table.rows, strict=True):
            try:
                for text in cls.inputs(checkpoint, row):
                    cls.encode(checkpoint, text)
            except Problem as problem:
                raise Problem("in_file", file=table.name, line=line, reason=problem) from problem

    @classmethod
    def to_score(cls, checkpoint: Checkpoint, table: Table) -> list[Row]:
        """Return the table's rows, after checking that the model can read them."""
        cls.check(checkpoint, table)
        return table.rows

    @classmethod
    def encode(cls, checkpoint: Checkpoint, text: str) -> list[int]:
        return runs.encode(checkpoint.source, text, checkpoint.generation.input_limit)

    @classmethod
    @abstractmethod
    def scores(cls, checkpoint: Checkpoint, rows: list[Row]) -> dict[str, float]:
        """Return the model's scores on these rows by name, for the training record."""

    @classmethod
    def report(cls, checkpoint: Checkpoint, rows: list[Row], variants: bool) -> Iterator[list[str]]:
        """Yield the rows of the table that `evaluate` prints, header first."""
        scores = cls.scores(checkpoint, rows)
        yield list(scores)
        yield [f"{score:.1f}" for score in scores.values()]

    @classmethod
    @abstractmethod
    def attempt(cls, checkpoint: Checkpoint, text: str) -> Attempt:
        """Return the model's output for a text that the training record follows."""
