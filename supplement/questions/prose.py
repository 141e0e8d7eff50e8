"""The model-written passages in `prose/`, cut and lengthened at random. Many of their facts are invented.

A blank line parts one passage from the next. Below each, every line is a question, ` = `, and its answer.
"""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from explorer.tasks.question import NO_ANSWER
from supplement.questions.examples import Example, content, coverage, sentences

FILES = sorted(Path(__file__).with_name("prose").glob("*.txt"))
LONGEST = 380  # characters; about as many tokens of such text as the model takes
ANSWER_CUT_SHARE = 0.07
SHORTENED_SHARE = 0.55
LENGTHENED_SHARE = 0.15


def read_prose(paths: Iterable[Path]) -> list[Example]:
    examples = []
    for path in paths:
        for block in path.read_text("utf-8").strip().split("\n\n"):
            passage, *lines = block.splitlines()
            examples += [Example(passage, *line.split(" = ")) for line in lines]
    return examples


def varied(examples: list[Example], rng: random.Random) -> Iterator[Example]:
    """Yield the examples cut or lengthened at random, pass after pass."""
    while True:
        for example in rng.sample(examples, len(examples)):
            if rng.random() < ANSWER_CUT_SHARE:
                example = _without_answer(example)
            chance = rng.random()
            if chance < SHORTENED_SHARE:
                example = _shortened(example, rng)
            elif chance < SHORTENED_SHARE + LENGTHENED_SHARE:
                example = _lengthened(example, rng.choice(examples).passage, rng)
            yield example


def _without_answer(example: Example) -> Example:
    """Return the example less the one sentence that answers its question."""
    passage, question, answer = example
    rest = "".join(sentence for sentence in sentences(passage) if answer not in sentence)
    return Example(rest, question, NO_ANSWER) if rest and passage.count(answer) == 1 else example


def _shortened(example: Example, rng: random.Random) -> Example:
    """Return the example less some sentences, but with the answer and all that the question refers to."""
    passage, question, answer = example
    kept, asked = sentences(passage), content(question) & content(passage)
    share = rng.random() ** 0.5
    for sentence in rng.sample(kept, len(kept)):
        rest = [other for other in kept if other != sentence]
        if rest and answer not in sentence and asked <= content("".join(rest)) and rng.random() < share:
            kept = rest
    return Example("".join(kept), question, answer)


def _lengthened(example: Example, other: str, rng: random.Random) -> Example:
    """Return the example with the start of another passage before or after it, within the model's limit."""
    passage, question, answer = example
    added = ""
    for sentence in sentences(other):
        if len(passage + question + added + sentence) > LONGEST:
            break
        added += sentence
    if answer in added or coverage(question, added) > 0.5:
        return example
    return Example(added + passage if rng.random() < 0.7 else passage + added, question, answer)
