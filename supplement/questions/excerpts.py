"""Questions on single sentences of articles, as in JaQuAD, set back among their neighbours."""

import random
from collections.abc import Iterator

from explorer.tasks.question import NO_ANSWER
from supplement.questions.examples import Example, coverage

NEIGHBOURS = 7  # rows on either side, which are mostly from the same article
ALONE_SHARE = 0.3
LONGEST = 290  # characters; about as many tokens of such text as the model takes
NEAR_MISS_SHARE = 0.07


def in_paragraphs(rows: list[Example], rng: random.Random) -> Iterator[Example]:
    """Yield the rows among their neighbours, pass after pass. They must be in their articles' order."""
    while True:
        for index in rng.sample(range(len(rows)), len(rows)):
            yield _in_paragraph(rows[index], rows[max(index - NEIGHBOURS, 0) : index + NEIGHBOURS + 1], rng)


def _in_paragraph(example: Example, near: list[Example], rng: random.Random) -> Example:
    sentence, question, answer = example
    others = list(dict.fromkeys(row.passage for row in near if answer.strip("「」『』") not in row.passage))
    rng.shuffle(others)
    room = 0 if rng.random() < ALONE_SHARE else rng.randint(90, LONGEST)
    room -= len(sentence + question)
    chosen = []
    for other in others:
        if len(other) <= room:
            chosen.append(other)
            room -= len(other)
    # Where the others cover most of the question, they may answer it in other words.
    is_apart = chosen and coverage(question, "".join(chosen)) + 0.25 < coverage(question, sentence)
    if is_apart and rng.random() < NEAR_MISS_SHARE:
        return Example("".join(chosen), question, NO_ANSWER)
    chosen.insert(rng.randint(0, len(chosen)), sentence)
    return Example("".join(chosen), question, answer)
