"""One task: what is typed, and how it reaches the model."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.model.description import Shape
from explorer.tasks.furigana import without_furigana
from explorer.tasks.scripts import is_japanese


class Typed(NamedTuple):
    """What stands in the text boxes."""

    text: str  # the sentence, or the passage
    question: str = ""


class Example(NamedTuple):
    typed: Typed
    output: str = ""


class Field(NamedTuple):
    name: Literal["text", "question"]  # in `Typed`, and in a URL
    placeholder: str  # in a checkpoint's prompt


@dataclass(frozen=True)
class Task:
    name: str
    fields: tuple[Field, ...]
    default_model: str
    longest_output: Callable[[int], int]  # on the page, given the number of input tokens
    shape: Shape = Shape.ENCODER_DECODER
    japanese_model: str = ""  # where the default model cannot read Japanese
    cleaned: Callable[[str], str] = str  # from a text as typed
    framed: Callable[[Checkpoint], Checkpoint] = lambda checkpoint: checkpoint  # may add hidden tokens
    worded_as: tuple[str, ...] = ()  # the language files' groups whose phrases replace the usual ones

    def model_for(self, typed: Typed, lang: str = "") -> str:
        """Return the name of the model for the script that was typed; if none was, for the language."""
        worded = [text for text in typed if any(map(str.isalpha, text))]
        in_japanese = all(map(is_japanese, worded)) if worded else lang == "ja"
        return self.japanese_model if in_japanese and self.japanese_model else self.default_model

    def prompt(self, checkpoint: Checkpoint, typed: Typed) -> str:
        """Return the model's input, worded as that model was taught."""
        if self.name not in checkpoint.tasks:
            raise Problem(f"cannot_{self.name}", name=checkpoint.name)
        typed = Typed(*map(without_furigana, typed))
        values = {field.placeholder: self.cleaned(getattr(typed, field.name)) for field in self.fields}
        if len(values) > 1:
            values = {placeholder: value.strip() for placeholder, value in values.items()}
            if not all(values.values()):
                raise Problem(f"no_{self.name}")
        return checkpoint.tasks[self.name].format(**values)

    def examples(self, *kinds: str) -> Mapping[str, Example]:
        """Return the examples for the first of these families or languages that has its own, or the usual."""
        own = (_examples().get(f"{self.name}-{kind}") for kind in kinds)
        return next(filter(None, own), _examples()[self.name])


@cache
def _examples() -> dict[str, dict[str, Example]]:
    groups = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))
    return {
        group: {
            name: Example(Typed(one["text"], one.get("question", "")), one.get("output", ""))
            for name, one in table.items()
        }
        for group, table in groups.items()
    }
