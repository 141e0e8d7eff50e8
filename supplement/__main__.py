"""`python -m supplement TRAIN OUT HELD_OUT...` writes TRAIN and the extra pairs to OUT."""

import random
import re
import sys
from pathlib import Path

from explorer.training.corpus import Pair, read_pairs
from supplement import numbers, phrases


def gist(sentence: str) -> str:
    return re.sub(r"\W", "", sentence).casefold()


def extra_pairs(corpus: list[Pair], held_out: list[Pair]) -> list[Pair]:
    """As in the corpus, neither side of a pair is a held-out sentence, whatever its punctuation."""
    rng = random.Random(0)
    extra = [
        *phrases.single_words(),
        *phrases.greetings(rng),
        *phrases.with_other_names(corpus, rng),
        *phrases.with_other_nouns(corpus, rng),
        *numbers.with_other_numbers(corpus, rng),
        *numbers.dates(rng),
    ]
    forbidden = {gist(sentence) for pair in held_out for sentence in pair}
    return [pair for pair in extra if forbidden.isdisjoint(map(gist, pair))]


def main(train: Path, out: Path, *held_out: Path) -> None:
    corpus = read_pairs(train)
    extra = extra_pairs(corpus, [pair for path in held_out for pair in read_pairs(path)])
    out.write_text("".join(f"{japanese}\t{english}\n" for japanese, english in corpus + extra), "utf-8")
    print(f"{len(corpus)} pairs, and {len(extra)} more")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
