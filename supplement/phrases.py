"""Single words, greetings, and the listed names and nouns in sentences of the corpus."""

import random
from collections.abc import Iterator

from explorer.training.data.corpus import Pair
from supplement.lexicon import frames, in_frames, kinds, table

LISTENERS = [("先生", "teacher"), ("みなさん", "everyone"), ("お母さん", "Mom"), ("お父さん", "Dad")]
HONORIFICS = {"surname": ["", "さん", "さん", "くん", "君"], "man": [""] * 6 + ["くん", "さん"]}
HONORIFICS["woman"] = [""] * 4 + ["ちゃん", "さん"]
WORD_REPEATS = 8
LISTENERS_A_GREETING = 12
SENTENCES_A_WORD = 36  # a dozen were too few to learn it from


def single_words() -> list[Pair]:
    listed = [word for kind in kinds().values() for word in kind.words]
    return [(japanese, english) for japanese, english in table("words")] * WORD_REPEATS + listed


def greetings(rng: random.Random) -> Iterator[Pair]:
    """Yield greetings with someone to greet, because most greetings alone are held-out sentences."""
    listeners = LISTENERS * 30 + kinds()["surname"].words + kinds()["woman"].words
    for japanese, english in table("greetings"):
        yield f"{japanese}。", f"{english}."
        for heard, listener in rng.sample(listeners, LISTENERS_A_GREETING):
            yield rng.choice([f"{heard}、{japanese}。", f"{japanese}、{heard}。"]), f"{english}, {listener}."


def with_listed_words(corpus: list[Pair], rng: random.Random) -> Iterator[Pair]:
    for name, kind in kinds().items():
        words = [addressed(word, name, rng) for word in kind.words * SENTENCES_A_WORD]
        yield from in_frames(words, frames(corpus, kind.usual), 1, rng)
    for japanese, english, *usual in table("nouns"):
        choices = frames(corpus, [(usual[0], usual[1])])
        yield from in_frames([(japanese, english)], choices, SENTENCES_A_WORD, rng)


def addressed(word: Pair, kind: str, rng: random.Random) -> Pair:
    """Return the pair for a name, to which Japanese often adds さん where English adds nothing."""
    if kind not in HONORIFICS or word[0].endswith("さん"):
        return word
    return word[0] + rng.choice(HONORIFICS[kind]), word[1]
