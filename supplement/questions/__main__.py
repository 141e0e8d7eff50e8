"""`python -m supplement.questions TRAIN OUT` writes passage, question and answer triples to OUT."""

import argparse
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from explorer.training.corpus import read_pairs
from supplement.questions.asking import ask_about
from supplement.questions.frames import written_frames
from supplement.questions.harvest import STATEMENT, harvest
from supplement.questions.passages import write_passage
from supplement.questions.stories import Storyteller

SHORT, LONG = 40, 120  # characters; between them, ever fewer passages are kept, as long ones learn slowly
LIST_SHARE = 0.18


def triples(pairs: list[tuple[str, str]], seed: int) -> Iterator[tuple[str, str, str]]:
    """Without end. Every answer stands in its passage."""
    rng = random.Random(seed)
    teller = Storyteller(written_frames(), *harvest(pairs, rng))
    short = [
        text for text, _ in pairs if STATEMENT.fullmatch(text) and text.endswith("。") and len(text) < 22
    ]
    verbs = [
        predicate for _, predicate in teller.lexicon.causes if predicate.is_verb and len(predicate.base) < 6
    ]
    while True:
        as_list = rng.random() < LIST_SHARE
        facts = teller.listing() if as_list else teller.story()
        asides = rng.choices(short, k=min(rng.choices([0, 1, 2], [80, 16, 4])[0], 5 - len(facts)))
        passage = write_passage(facts, asides, rng, as_list)
        asked = ask_about(facts, verbs, rng) or ask_about(facts, verbs, rng)
        if asked and asked[1] in passage and rng.random() ** 3 * (LONG - SHORT) >= len(passage) - SHORT:
            yield passage, *asked


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m supplement.questions", description=__doc__)
    parser.add_argument("train", type=Path, help="Japanese, a tab and English on each line")
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    made = islice(triples(read_pairs(options.train), options.seed), options.count)
    options.out.write_text("".join("\t".join(triple) + "\n" for triple in made), "utf-8")


if __name__ == "__main__":
    main()
