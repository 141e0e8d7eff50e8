"""How clear the tour's examples are: `python -m benchmarks.examples PAIRS.tsv`.

A clear link has a weight of 0.5 or more, and joins two different whole words that are not neighbours, and
not both function words. The picker guesses where Japanese words end, so here MeCab says so instead.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import fugashi
import numpy as np

from explorer import checkpoints
from explorer.analysis.measures import attentions
from explorer.arrays import softmax
from explorer.figures.base.style import Display
from explorer.inference import runs
from explorer.inference.engine import Engine
from explorer.lesson.navigation.example_picker import example_row
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages import lesson_screen
from explorer.tasks import TRANSLATE
from explorer.tasks.scripts import KANJI, is_japanese
from explorer.tokenization.words import FUNCTION_WORDS
from explorer.training.data.corpus import read_pairs

SENTENCES = 100
CLEAR = 0.5
RIVAL = 0.05
TAGGER = fugashi.Tagger()


def words_in(text):
    """Whether each word is a function word, by where it stands. Japanese endings are no words."""
    if not is_japanese(text):
        return {found.span(): found[0].lower() in FUNCTION_WORDS for found in re.finditer(r"[\w'’]+", text)}
    found, end = {}, 0
    for node in TAGGER(text):
        start = text.index(node.surface, end)
        end, (kind, subkind) = start + len(node.surface), node.feature[:2]
        if kind not in ("助動詞", "接尾辞", "接頭辞") and subkind != "接続助詞":
            found[start, end] = kind in ("助詞", "連体詞") or (
                subkind == "非自立可能" and not KANJI.search(node.surface)
            )
    return found


def token_kinds(tokenizer, text):
    """Whether each token, the end token too, is exactly one word; and whether it is a function word."""
    words = words_in(text)
    spans = [(token.end - len(token.typed(text)), token.end) for token in tokenizer.tokens(text)]
    is_whole = [span in words and text[slice(*span)].isalnum() for span in spans]
    return np.array([*is_whole, False]), np.array([*(words.get(span, False) for span in spans), False])


def findings(checkpoint, text):
    run = runs.run(checkpoint, text)
    (is_whole, is_small), ids = token_kinds(checkpoint.source, text), run.trace.source_ids
    weights = np.stack([layer.weights for layer in attentions(run.trace, "encoder")])
    key, is_sharp = weights.argmax(-1), is_whole & (weights.max(-1) >= CLEAR)
    is_far = is_whole & is_whole[key] & (abs(key - np.arange(len(ids))) > 1) & (ids[key] != ids)
    is_clear = is_sharp & is_far & ~(is_small & is_small[key])
    shown = example_row(run, "encoder")[:3]
    layer, head, step, _ = example_row(run, "decoder")
    read = run.source_tokens[attentions(run.trace, "cross")[layer].weights[head, step].argmax()]
    return {
        "a whole word whose row peaks at 0.5 or more": is_sharp[shown],
        "runs with a clear link at a distance": is_clear.any(),
        "of those, the example is one": is_clear[shown],
        "the example is a link at a distance, clear or not": is_far[shown],
        "cross-attention rests on a word": read.isalnum(),
    } | drawn(run)


def drawn(run):
    """What the position screen and the softmax screen show when a link names only their stage."""
    position, choice = (
        lesson_screen(StageScene.of(Engine(), View.of(stage=stage), TRANSLATE, run, "en", Display()))
        for stage in ("encoder-embedding", "softmax")
    )
    terms = np.array([trace["z"] for trace in position.chart.traces if "z" in trace])[..., :-1]
    return {
        "the position screen adds no number that reads 0.00": abs(terms).min() >= 0.005,
        "runs with a runner-up above 5% at some step": np.sort(softmax(run.step_logits))[:, -2].max() > RIVAL,
        "of those, the softmax screen shows one": choice.chart.traces[0]["x"][1] > RIVAL,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument(
        "--skip", type=int, default=0, help="pairs to pass over; the picker was tuned after 500"
    )
    options = parser.parse_args()
    checkpoint, pairs = checkpoints.load(), read_pairs(options.pairs)[options.skip :][:SENTENCES]
    for column, texts in enumerate(zip(*pairs, strict=True), 1):
        counts = Counter()
        for text in texts:
            counts.update({name: int(is_so) for name, is_so in findings(checkpoint, text).items()})
        print(f"Column {column}, of {len(texts)} sentences:")
        print(*(f"{count:5}  {name}" for name, count in counts.items()), sep="\n")


if __name__ == "__main__":
    main()
