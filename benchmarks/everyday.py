"""How many textbook and everyday sentences keep every content word: `python -m benchmarks.everyday [MODEL]`.

`data/everyday.tsv` is model-written and model-labelled. After each sentence come its content words, as
patterns that the output must match. That checks vocabulary, not grammar.
"""

import re
import sys
from collections import defaultdict

import explorer
from benchmarks import DATA
from explorer.tasks.scripts import has_kana


def main(model: str | None = None) -> None:
    checkpoint, kept = explorer.load(model), defaultdict(list)
    for line in (DATA / "everyday.tsv").read_text(encoding="utf-8").splitlines():
        sentence, *patterns = line.split("\t")
        output = explorer.run(checkpoint, sentence).text
        lost = [pattern for pattern in patterns if not re.search(pattern, output, re.IGNORECASE)]
        kept["ja→en" if has_kana(sentence) else "en→ja"].append(not lost)
        if lost:
            print(f"  {sentence} → {output}   lost: {', '.join(lost)}")
    for direction, results in kept.items():
        print(f"{direction}: {sum(results)} of {len(results)} keep every content word")


if __name__ == "__main__":
    main(*sys.argv[1:])
