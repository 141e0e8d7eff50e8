"""A passage, a question and its answer; and how much of a question a text covers."""

import re
from typing import NamedTuple

SENTENCE = re.compile("(?:「[^」]*」|[^。])+。?")
CONTENT = re.compile("[一-鿿々]|[ァ-ー]{2,}|[A-Za-z]+|[0-9]+")
ASKING = {"何", "誰"}


class Example(NamedTuple):
    passage: str
    question: str
    answer: str


def sentences(text: str) -> list[str]:
    return SENTENCE.findall(text)


def content(text: str) -> set[str]:
    """Return the text's kanji, katakana words, Latin words and numbers: roughly what it is about."""
    return set(CONTENT.findall(text)) - ASKING


def coverage(question: str, text: str) -> float:
    """Return the share of the question's content that the text holds, or 1 if it has none."""
    asked = content(question)
    return len(asked & content(text)) / len(asked) if asked else 1.0
