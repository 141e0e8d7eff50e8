"""`python -m supplement.questions TRAIN OUT` writes passage, question and answer triples to OUT."""

import argparse
import random
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from explorer.tasks.question import NO_ANSWER
from explorer.training.data.corpus import TRIPLE, read_examples, read_pairs
from supplement.questions.by_rule import Author
from supplement.questions.examples import Example, coverage, sentences
from supplement.questions.excerpts import in_paragraphs
from supplement.questions.frames import written_frames
from supplement.questions.harvest import harvest
from supplement.questions.prose import FILES, read_prose, varied
from supplement.questions.quoting import quotation
from supplement.questions.renaming import Renamer
from supplement.questions.stories import Storyteller

SHARES = (0.36, 0.24, 0.4)  # by rule, excerpts, prose
RENAMED_SHARE = 0.75
OTHER_TOPIC_SHARE = 0.045


def triples(
    pairs: list[tuple[str, str]],
    excerpts: list[Example],
    prose: list[Example],
    seed: int,
    shares: tuple[float, ...] = SHARES,
    quoted_share: float = 0.0,
) -> Iterator[Example]:
    """Yield examples without end. Every answer stands in its passage, or is わかりません."""
    rng = random.Random(seed)
    teller = Storyteller(written_frames(), *harvest(pairs, rng))
    author = Author(teller, [text for text, _ in pairs])
    renamer = Renamer([example.passage for example in excerpts + prose], teller.lexicon)
    by_rule = iter(author.example, None)
    sources = [by_rule, in_paragraphs(excerpts, rng), varied(prose, rng)]
    weights = [shares[0], shares[1] if excerpts else 0, shares[2] if prose else 0]
    recent: deque[str] = deque(maxlen=50)
    while True:
        [source] = rng.choices(sources, weights)
        example = next(source)
        if source is not by_rule and rng.random() < RENAMED_SHARE:
            example = renamer.renamed(example)
        recent.append(example.question)
        if quoted_share and rng.random() < quoted_share:
            example = quotation(example, rng)
        if rng.random() < OTHER_TOPIC_SHARE:
            example = _on_another_topic(example, rng.choice(recent), rng)
        is_unfinished = rng.random() < 0.04 and not example.answer.endswith("。")
        yield example._replace(passage=example.passage.removesuffix("。")) if is_unfinished else example


def _on_another_topic(example: Example, question: str, rng: random.Random) -> Example:
    told = sentences(example.passage)
    passage = "".join(told[: rng.randint(1, len(told))])
    return Example(passage, question, NO_ANSWER) if coverage(question, passage) < 0.3 else example


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m supplement.questions", description=__doc__)
    parser.add_argument("train", type=Path, help="Japanese, a tab and English on each line")
    parser.add_argument("out", type=Path)
    parser.add_argument("--excerpts", type=Path, help="triples on single sentences, in their articles' order")
    parser.add_argument("--prose", type=Path, nargs="*", default=FILES, help="by default, all of prose/")
    parser.add_argument(
        "--shares", type=float, nargs=3, default=SHARES, metavar=("RULE", "EXCERPTS", "PROSE")
    )
    parser.add_argument("--quoted", type=float, default=0.0, help="share that asks to quote a sentence")
    parser.add_argument("--count", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = read_examples(options.excerpts, TRIPLE).rows if options.excerpts else []
    excerpts, prose = [Example(*row) for row in rows], read_prose(options.prose)
    made = triples(read_pairs(options.train), excerpts, prose, options.seed, options.shares, options.quoted)
    lines = ("\t".join(triple) + "\n" for triple in islice(made, options.count))
    options.out.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
