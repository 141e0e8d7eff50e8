"""Source sentences as students type them, for what normalisation cannot undo."""

import random

import jaconv

from explorer.tasks.scripts import has_kana
from explorer.training.data.japanese import Word

FINAL_PUNCTUATION = "。.．？?！!"

ALL_HIRAGANA = 0.24
ALL_KANA = 0.08
SOME_HIRAGANA = 0.06
NO_FINAL_PUNCTUATION = 0.15
WESTERN_PUNCTUATION = 0.02
NO_COMMAS_OR_APOSTROPHES = 0.04
TWO_SENTENCES = 0.07


def augmented(pairs: list[tuple[list[Word], list[Word]]], rng: random.Random) -> tuple[list[str], list[str]]:
    """Return respelled sources, and their targets. Now and then, a pair is joined to the one before it."""
    sources: list[str] = []
    targets: list[str] = []
    for source_words, target_words in pairs:
        source = "".join(as_typed(source_words, rng))
        target = "".join(word.written for word in target_words)
        may_join = sources and _is_finished(sources[-1]) and _is_finished(targets[-1])
        if may_join and rng.random() < TWO_SENTENCES:
            source = join_sentences(sources.pop(), source)
            target = join_sentences(targets.pop(), target)
        sources.append(source)
        targets.append(target)
    return sources, targets


def as_typed(words: list[Word], rng: random.Random) -> list[str]:
    """Return the words of one sentence, respelled at random."""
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


def _is_finished(sentence: str) -> bool:
    return sentence.endswith(tuple(FINAL_PUNCTUATION))


def _spell(words: list[Word], rng: random.Random) -> list[str]:
    draw = rng.random()
    if draw < ALL_HIRAGANA:
        return [jaconv.kata2hira(word.reading) for word in words]
    if draw < ALL_HIRAGANA + ALL_KANA:
        return [word.reading for word in words]  # katakana stays, as in children's books
    if draw < ALL_HIRAGANA + ALL_KANA + SOME_HIRAGANA:
        return [rng.choice(word) for word in words]
    return [word.written for word in words]
