"""Single words, greetings, and names other than Tom and Mary. The lists are model-written."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from explorer.training.corpus import Pair

USUAL_NAMES = {"Tom": "トム", "Mary": "メアリー"}
LISTENERS = [("先生", "teacher"), ("みなさん", "everyone"), ("お母さん", "Mom"), ("お父さん", "Dad")]
WORD_REPEATS = 8
LISTENERS_A_GREETING = 12
SENTENCES_A_NAME = 24
SENTENCES_A_NOUN = 16


def single_words() -> list[Pair]:
    return [(japanese, english) for japanese, english in _table("words")] * WORD_REPEATS


def greetings(rng: random.Random) -> Iterator[Pair]:
    """Each with someone to greet, because most greetings alone are held-out sentences."""
    listeners = LISTENERS * 8 + [(japanese, english) for japanese, english, _ in _table("names")]
    for japanese, english in _table("greetings"):
        yield f"{japanese}。", f"{english}."
        for heard, listener in rng.sample(listeners, LISTENERS_A_GREETING):
            yield rng.choice([f"{heard}、{japanese}。", f"{japanese}、{heard}。"]), f"{english}, {listener}."


def with_other_names(corpus: list[Pair], rng: random.Random) -> Iterator[Pair]:
    frames = {name: _holding(corpus, japanese, name) for name, japanese in USUAL_NAMES.items()}
    for japanese, english, usual in _table("names"):
        yield f"私の名前は{japanese}です。", f"My name is {english}."
        yield from _swapped(
            frames[usual], (USUAL_NAMES[usual], usual), (japanese, english), SENTENCES_A_NAME, rng
        )


def with_other_nouns(corpus: list[Pair], rng: random.Random) -> Iterator[Pair]:
    """A word that the corpus seldom uses, in the sentences of a common word of its kind."""
    for japanese, english, usual_japanese, usual_english in _table("nouns"):
        frames = _holding(corpus, usual_japanese, usual_english)
        yield from _swapped(
            frames, (usual_japanese, usual_english), (japanese, english), SENTENCES_A_NOUN, rng
        )


def _holding(corpus: list[Pair], japanese: str, english: str) -> list[Pair]:
    """The short pairs that have the word on both sides."""
    word = re.compile(rf"\b{english}\b")
    return [pair for pair in corpus if japanese in pair[0] and len(pair[0]) < 20 and word.search(pair[1])]


def _swapped(frames: list[Pair], old: Pair, new: Pair, count: int, rng: random.Random) -> Iterator[Pair]:
    for japanese, english in rng.sample(frames, min(count, len(frames))):
        yield japanese.replace(old[0], new[0]), re.sub(rf"\b{old[1]}\b", new[1], english)


def _table(name: str) -> list[list[str]]:
    text = Path(__file__).with_name(f"{name}.tsv").read_text(encoding="utf-8")
    return [line.split("\t") for line in text.splitlines()]
