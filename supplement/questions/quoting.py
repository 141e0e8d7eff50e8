"""Requests to quote a sentence. One of them teaches as much copying as five short answers do."""

import random

from supplement.questions.examples import Example, sentences

LONGEST = 50  # characters of an answer


def quotation(example: Example, rng: random.Random) -> Example:
    """Return the passage with a request for one of its sentences, or for the rest of one."""
    told = sentences(example.passage)
    # Late sentences more often, since a model finds those the hardest to copy.
    sentence = rng.choices(told, range(1, len(told) + 1))[0].removesuffix("。")
    length = rng.randint(3, 7)
    start = rng.randint(0, max(len(sentence) - length - 6, 0))
    cue, rest = sentence[start : start + length], sentence[start + length :]
    if example.passage.count(cue) > 1 or not rest:
        return example
    if len(sentence) <= LONGEST and rng.random() < 0.6:
        return Example(example.passage, f"「{cue}」が出てくる文は？", sentence)
    return Example(example.passage, f"「{cue}」の続きは？", rest) if len(rest) <= LONGEST else example
