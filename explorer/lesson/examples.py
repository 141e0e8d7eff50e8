"""The sentences and passages that the page offers."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Example(NamedTuple):
    text: str
    question: str | None = None
    output: str | None = None


@cache
def examples(group: str) -> dict[str, Example]:
    table = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))
    return {name: Example(**fields) for name, fields in table[group].items()}
