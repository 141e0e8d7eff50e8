"""Whom the page's "Unsure" warning reaches: `python -m benchmarks.doubt PAIRS.tsv`, in both directions."""

import re
import sys
from collections import defaultdict
from pathlib import Path

import explorer
from explorer.lesson.scene.doubt import unsure_step

KEY_WORD = re.compile("[a-z]{5,}|[ァ-ー]{2,}|[一-鿿]+")
STEM = 5  # letters


def verdict(output, reference):
    """One reference cannot tell a lost word from a synonym, so only the clear cases are counted."""
    output, reference = output.lower(), reference.lower()
    if re.sub(r"\W", "", output) == re.sub(r"\W", "", reference):
        return "equal to the reference"
    kept = [word[:STEM] in output for word in KEY_WORD.findall(reference)]
    return "without most of its key words" if 2 * sum(kept) < len(kept) else "in between"


def main(pairs):
    checkpoint, warned = explorer.load(), defaultdict(list)
    for line in pairs.read_text("utf-8").splitlines():
        first, second = line.split("\t")[:2]
        for source, reference in ((first, second), (second, first)):
            result = explorer.run(checkpoint, source, max_tokens=60)
            warned[verdict(result.text, reference)].append(unsure_step(result.run) is not None)
    for name, results in warned.items():
        print(f"Outputs {name}: {sum(results)} of {len(results)} warned, {sum(results) / len(results):.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
