"""Every sentence shown comes from `en/` or `ja/`, whose files have the same keys and placeholders."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = {"en": "English", "ja": "日本語"}
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\u200f\u202b\u202e\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff]")


@cache
def phrases(lang: str) -> dict[str, str]:
    """The language's phrases by dotted key, with `{placeholders}` unfilled."""
    paths = sorted(Path(__file__).with_name(lang).glob("*.toml"))
    tables = (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths)
    return {key: text for table in tables for key, text in _flatten(table, "")}


def say(lang: str, key: str, /, **values: object) -> str:
    phrase = phrases(lang)[key]
    if "{" not in phrase:  # most have no placeholder, and a screen says a hundred
        return phrase
    return phrase.format(**{name: _isolated(value) for name, value in values.items()})


def worded(lang: str, key: str, groups: Sequence[str]) -> str:
    """The key of the first of these groups' own wordings, as in `fill.ui.step`; or else the usual one."""
    return next((own for group in groups if (own := f"{group}.{key}") in phrases(lang)), key)


def _isolated(value: object) -> object:
    """Right-to-left text would carry the words and numbers around it along."""
    return f"\u2068{value}\u2069" if isinstance(value, str) and RIGHT_TO_LEFT.search(value) else value


def _flatten(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
