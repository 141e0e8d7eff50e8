"""Every sentence shown comes from `en/` or `ja/`, whose files have the same keys and placeholders."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = {"en": "English", "ja": "日本語"}


@cache
def phrases(lang: str) -> dict[str, str]:
    """The language's phrases by dotted key, with `{placeholders}` unfilled."""
    paths = sorted(Path(__file__).with_name(lang).glob("*.toml"))
    tables = (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths)
    return {key: text for table in tables for key, text in _flatten(table, "")}


def say(lang: str, key: str, /, **values: object) -> str:
    return phrases(lang)[key].format(**values)


def _flatten(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
