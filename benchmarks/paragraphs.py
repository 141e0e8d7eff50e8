"""How long a text the translator handles: `python -m benchmarks.paragraphs FILE`.

Sentences of FILE's pairs are joined into paragraphs of each length, past the model's stated limit too.
"""

import argparse
import random
from pathlib import Path

import torch

import explorer
from explorer.checkpoints import Checkpoint
from explorer.inference.batch import generate_all
from explorer.tasks.translate import score
from explorer.training.data.corpus import Pair, read_pairs

PARAGRAPHS = 30
REPEATED_TOKENS, REPEATS = 4, 4


def paragraph(model: Checkpoint, pairs: list[Pair], tokens: int, rng: random.Random) -> Pair:
    """Random pairs, joined into a source of at most this many tokens, and its reference."""
    source = reference = ""
    for first, second in rng.sample(pairs, 60):
        if len(model.source.encode(f"{source} {first}")) <= tokens:
            source, reference = f"{source} {first}", f"{reference} {second}"
    return source, reference


def repeats_itself(ids: list[int]) -> bool:
    runs = [tuple(ids[start : start + REPEATED_TOKENS]) for start in range(len(ids))]
    return max(map(runs.count, runs)) >= REPEATS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--tokens", type=int, nargs="+", default=[32, 64, 80, 96, 112, 128, 160])
    options = parser.parse_args()
    torch.set_num_threads(1)
    model, forward = explorer.load("bundled"), read_pairs(options.pairs)
    for name, pairs in (("1→2", forward), ("2→1", [(second, first) for first, second in forward])):
        for tokens in options.tokens:
            rng = random.Random(tokens)
            made = [paragraph(model, pairs, tokens, rng) for _ in range(PARAGRAPHS)]
            outputs = generate_all(model, [model.source.encode(source) for source, _ in made])
            chrf = score(list(map(model.target.decode, outputs)), [right for _, right in made])["chrF"]
            loops = sum(map(repeats_itself, outputs))
            print(f"{name} {tokens:3} tokens: chrF {chrf:.1f}; {loops} of {PARAGRAPHS} repeat themselves")


if __name__ == "__main__":
    main()
