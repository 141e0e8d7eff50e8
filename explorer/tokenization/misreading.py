"""Telling a harmless change of spelling, such as of case or width, from one that loses something."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

MEANINGFUL_FORMS = ("<super>", "<sub>", "<fraction>", "<circle>")  # 10² is not 102, nor 1½ 11⁄2
INVISIBLE_CATEGORIES = {"Zs", "Zl", "Zp", "Cc", "Cf"}
MOST_MARKS = 30  # on one letter, as in Unicode's stream-safe text; sorting more takes quadratic time


class Misreading(NamedTuple):
    typed: str
    read_as: str | None  # None for the unknown token; empty when it is dropped


def characters(text: str) -> Iterator[tuple[int, str]]:
    """Yield each character with its place. A letter and its combining accents count as one."""
    starts: list[int] = []
    for n, character in enumerate(text):
        if n == 0 or not unicodedata.combining(character) or n - starts[-1] > MOST_MARKS:
            starts.append(n)
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        yield start, unicodedata.normalize("NFC", text[start:end])


def is_visible(character: str) -> bool:
    first = character[0]
    is_selector = "VARIATION SELECTOR" in unicodedata.name(first, "")
    return len(character) > 1 or not (unicodedata.category(first) in INVISIBLE_CATEGORIES or is_selector)


def loses_meaning(typed: str, read_as: str) -> bool:
    if unicodedata.normalize("NFC", read_as).casefold() == typed.casefold():
        return False
    if unicodedata.decomposition(typed[0]).startswith(MEANINGFUL_FORMS):
        return True
    # が is not か, and ≠ is not =. An accent typed by itself, such as ´, only stands in for a quote.
    return unicodedata.category(typed[0]) != "Sk" and _marks(read_as) < _marks(typed)


def _marks(text: str) -> int:
    return sum(unicodedata.combining(c) > 0 for c in unicodedata.normalize("NFKD", text))


def script_of(character: str) -> str:
    is_letter = character.isalpha() and unicodedata.category(character) != "Lm"
    return unicodedata.name(character, "?").split()[0] if is_letter else ""
