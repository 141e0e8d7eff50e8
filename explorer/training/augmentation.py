"""Source sentences as students type them, for what normalisation cannot undo."""

import random

import jaconv

from explorer.training.japanese import Word, has_kana

FINAL_PUNCTUATION = "。.．？?！!"

ALL_HIRAGANA = 0.24
ALL_KANA = 0.08
SOME_HIRAGANA = 0.06
NO_FINAL_PUNCTUATION = 0.15
WESTERN_PUNCTUATION = 0.02
NO_COMMAS_OR_APOSTROPHES = 0.04
TWO_SENTENCES = 0.07


def as_typed(words: list[Word], rng: random.Random) -> list[str]:
    """The words of one sentence, respelled at random."""
    spelled = _spell(words, rng)
    if rng.random() < NO_FINAL_PUNCTUATION:
        spelled[-1] = spelled[-1].rstrip(FINAL_PUNCTUATION)
    if rng.random() < WESTERN_PUNCTUATION:
        spelled = [word.replace("。", ".").replace("、", ",") for word in spelled]
    if rng.random() < NO_COMMAS_OR_APOSTROPHES:
        spelled = [word.replace("'", "").replace(", ", " ").replace("、", "") for word in spelled]
    return spelled


def join_sentences(first: str, second: str) -> str:
    return first + second if has_kana(first) else f"{first} {second}"


def _spell(words: list[Word], rng: random.Random) -> list[str]:
    draw = rng.random()
    if draw < ALL_HIRAGANA:
        return [jaconv.kata2hira(word.reading) for word in words]
    if draw < ALL_HIRAGANA + ALL_KANA:
        return [word.reading for word in words]  # katakana stays, as in children's books
    if draw < ALL_HIRAGANA + ALL_KANA + SOME_HIRAGANA:
        return [rng.choice(word) for word in words]
    return [word.written for word in words]
