"""The model-written word lists, and sentences of the corpus with one of their words swapped in."""

import random
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from explorer.training.data.corpus import Pair

LONGEST_FRAME = 24  # Japanese characters
JOINED = "[ァ-ー一-鿿]"  # beside one of these, a word is only a part of a longer one
HERE = Path(__file__).parent


class Kind(NamedTuple):
    usual: list[Pair]  # common in the corpus
    words: list[Pair]


class Frame(NamedTuple):
    """A pair with `{}` in one word's place, on both sides."""

    japanese: str
    english: str

    def filled(self, word: Pair) -> Pair:
        return tidy(self.japanese.replace("{}", word[0]), self.english.replace("{}", f"\0{word[1]}"))


def tidy(japanese: str, english: str) -> Pair:
    """Return the pair with the article and the capital fitted to each word that was put in after a NUL."""
    english = re.sub(r"\b([Aa])n? \0(?=[aeioAEIO]|um)", r"\1n ", english)
    english = re.sub(r"\b([Aa])n \0", r"\1 ", english)
    english = re.sub(r"\b([Tt]he) \0the ", r"\1 ", english)
    first = re.match(r"\0([a-z]+)\b", english)
    if first and first[1] not in japanese:
        english = first[1].capitalize() + english[first.end() :]
    return japanese, english.replace("\0", "")


@cache
def kinds() -> dict[str, Kind]:
    def pairs(text: str) -> list[Pair]:
        return [(item.split("=")[0], item.split("=")[1]) for item in re.split(r",\s+", text.strip())]

    listed = tomllib.loads((HERE / "lexicon.toml").read_text("utf-8"))
    return {name: Kind(pairs(kind["usual"]), pairs(kind["words"])) for name, kind in listed.items()}


def table(name: str) -> list[list[str]]:
    return [line.split("\t") for line in (HERE / f"{name}.tsv").read_text("utf-8").splitlines()]


def frames(corpus: list[Pair], usual: Iterable[Pair]) -> list[Frame]:
    """Return a frame for each short pair that has one of the `usual` words once on each side."""
    found = []
    for japanese, english in usual:
        in_japanese = re.compile(f"(?<!{JOINED}){japanese}(?!{JOINED})")
        in_english = re.compile(rf"\b{english}\b(?!-)", re.IGNORECASE)
        for first, second in corpus:
            if japanese in first and len(first) <= LONGEST_FRAME:
                (first, here), (second, there) = in_japanese.subn("{}", first), in_english.subn("{}", second)
                found += [Frame(first, second)] * (here == there == 1)
    return found


def in_frames(words: Iterable[Pair], choices: list[Frame], times: int, rng: random.Random) -> list[Pair]:
    return [frame.filled(word) for word in words for frame in rng.sample(choices, min(times, len(choices)))]
