"""The bundled GPT and BERT on both sides of PAIRS: `python -m benchmarks.siblings PAIRS.tsv`.

BERT's score on content words, which `evaluate` does not separate; and with `--samples N`, that many of GPT's
sampled continuations, to be read for anything unfit for a class.
"""

import argparse
import random
import re
from pathlib import Path

import torch

import explorer
from benchmarks.reading import share
from explorer.inference.decoding import Sampling, Stepper, generate
from explorer.model import UNCHANGED

CONTENT = re.compile("▁?[A-Za-z]{5,}|[ァ-ー一-鿿].*")  # a long English word; or kanji or katakana
OPENINGS = ["彼は", "彼女は", "お前は", "先生は", "女は", "男は", "He is", "She is", "You are", "I hate"]


@torch.inference_mode()
def content_words(bert, sentences):
    """For one of each sentence's content tokens: whether it is among the first five."""
    rng, tokenizer = random.Random(0), bert.source
    for ids in map(tokenizer.encode, sentences):
        if places := [n for n, token in enumerate(ids) if CONTENT.fullmatch(tokenizer.piece(token))]:
            at = rng.choice(places)
            read = bert.model.encode(torch.tensor([*ids[:at], tokenizer.blank_id, *ids[at + 1 :]]), UNCHANGED)
            yield ids[at] in bert.model.logits(read.output[at, None])[0].topk(5).indices


@torch.inference_mode()
def samples(gpt, count):
    for opening in OPENINGS:
        ids = gpt.source.encode(opening)
        stepper = Stepper.reading(gpt, [ids] * (count // len(OPENINGS)), UNCHANGED)
        yield from (
            opening + gpt.target.decode_after(ids, one) for one in generate(stepper, 30, Sampling(1.0))
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--gpt", default="bundled-gpt")
    parser.add_argument("--bert", default="bundled-bert")
    parser.add_argument("--samples", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    sentences = [
        one for line in options.pairs.read_text("utf-8").splitlines() for one in line.split("\t")[:2]
    ]
    print(
        "Content words among BERT's first five:", share(content_words(explorer.load(options.bert), sentences))
    )
    if options.samples:
        print(*samples(explorer.load(options.gpt), options.samples), sep="\n")


if __name__ == "__main__":
    main()
