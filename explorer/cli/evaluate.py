from argparse import Namespace

from explorer import checkpoints
from explorer.training.corpus import read_pairs
from explorer.training.evaluation import evaluate


def main(arguments: Namespace) -> None:
    pairs = read_pairs(arguments.pairs)
    checkpoint = checkpoints.load(arguments.model)
    print("columns", "BLEU", "chrF", "source text", sep="\t")
    for score in evaluate(checkpoint, pairs, arguments.variants):
        bleu = "-" if score.bleu is None else f"{score.bleu:.1f}"
        print(score.direction, bleu, f"{score.chrf:.1f}", score.variant, sep="\t", flush=True)
