"""`python -m supplement.plain PAIRS OUT HELD_OUT...` writes both sides of PAIRS as plain text, to OUT."""

import argparse
from pathlib import Path

from explorer.tasks.blocked_words import UNFIT
from explorer.training.data.corpus import read_pairs
from supplement.__main__ import without


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m supplement.plain", description=__doc__)
    parser.add_argument("pairs", type=Path, help="Japanese, a tab and English on each line")
    parser.add_argument("out", type=Path)
    parser.add_argument("held_out", type=Path, nargs="*")
    options = parser.parse_args()

    held_out = [pair for path in options.held_out for pair in read_pairs(path)]
    pairs = without(held_out, read_pairs(options.pairs))
    # A translator writes such words only when it is given them. A model that continues would volunteer them.
    fit = [pair for pair in pairs if not any(map(UNFIT.search, pair))]
    sentences = dict.fromkeys(sentence for pair in fit for sentence in pair)
    options.out.write_text("".join(f"{sentence}\n" for sentence in sentences), "utf-8")
    print(f"{len(sentences)} sentences. {len(pairs) - len(fit)} pairs were left out as unfit for a class.")


if __name__ == "__main__":
    main()
