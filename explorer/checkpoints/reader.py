"""What a family of checkpoints has to say about itself."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from explorer.arrays import Array
from explorer.checkpoints.files import one_line
from explorer.checkpoints.generation import Generation
from explorer.errors import Problem
from explorer.model import Config
from explorer.model.shapes import Model
from explorer.tokenization import Tokenizer

Stored = dict[str, Any]  # what config.json holds
TaskName = Literal["translate", "question", "continue", "fill", "chat"]


@dataclass(frozen=True, kw_only=True)
class Reader:
    family: str
    title: str  # in the list of supported families
    model_types: tuple[str, ...]
    tokenizer_files: tuple[tuple[str, ...], ...]  # any one of these sets will do
    optional_files: tuple[str, ...] = ()
    own_tokenizers: tuple[str, ...] = ()  # tokenizer classes that only this family can have
    aliases: Mapping[str, str] = field(default_factory=dict)  # other names in config.json, which win
    config: Callable[[Path, Stored], Config]  # also refuses a variant that we do not implement
    tasks: Callable[[Stored], Mapping[TaskName, str]]  # each task's prompt; the first is the one to open on
    model: Callable[[Stored, Config, dict[str, Array]], Model]
    tokenizers: Callable[[Path, Config], tuple[Tokenizer, Tokenizer]]  # for what goes in, and what comes out
    generation: Callable[[Path, Stored, Config], Generation]


@contextmanager
def explaining_settings(folder: Path) -> Iterator[None]:
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise Problem("damaged_settings", folder=folder.name, detail=one_line(error)) from error
