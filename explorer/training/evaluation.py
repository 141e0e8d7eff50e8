"""Greedy translations scored with sacreBLEU, for clean text and for text as students type it."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

import jaconv
from sacrebleu import BLEU, CHRF

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.running.batch import generate_all
from explorer.running.runs import encode
from explorer.training.augmentation import FINAL_PUNCTUATION, join_sentences
from explorer.training.corpus import Row
from explorer.training.japanese import has_kana, is_chinese, words

RESPELLINGS: dict[str, Callable[[str], str]] = {
    "no final punctuation": lambda text: text.rstrip(FINAL_PUNCTUATION) or text,
    "lower case": str.lower,
    "capitals": str.upper,
    "curly quotes": lambda text: text.replace("'", "’").replace(' "', " “").replace('"', "”"),
    "full-width Latin": lambda text: jaconv.h2z(text, kana=False, ascii=True, digit=True),
    "half-width kana": jaconv.z2h,
    "full-width comma and stop": lambda text: text.replace("、", "，").replace("。", "．"),
    "spaces between words": lambda text: " ".join(word.written for word in words(text)),
    "hiragana": lambda text: jaconv.kata2hira("".join(word.reading for word in words(text))),
}
UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff]")  # Thai, Lao, Tibetan, Burmese and Khmer


class Score(NamedTuple):
    direction: str
    variant: str
    bleu: float | None  # only where it means something
    chrf: float


def evaluate(
    checkpoint: Checkpoint, pairs: list[Row], variants: bool = False, limit: int | None = None
) -> Iterator[Score]:
    translate = Writer(checkpoint, limit)
    for direction, directed in (("1→2", pairs), ("2→1", [(second, first) for first, second in pairs])):
        sources, references = (list(column) for column in zip(*directed, strict=True))
        outputs = translate(sources)
        yield _score(direction, "clean", outputs, references)
        if not variants:
            continue
        for variant, respell in RESPELLINGS.items():
            if (typed := list(map(respell, sources))) != sources:
                yield _score(direction, variant, translate(typed), references)
        if len(short := [pair for pair in directed if len(checkpoint.source.encode(pair[0])) <= 12]) > 1:
            sources, references = (list(column) for column in zip(*short, strict=True))
            joined = _in_twos(references)
            yield _score(
                direction, "two short sentences, one at a time", _in_twos(translate(sources)), joined
            )
            yield _score(direction, "two short sentences at once", translate(_in_twos(sources)), joined)


class Writer:
    """Remembers its outputs, because most variants normalise to ids that it has already seen."""

    def __init__(self, checkpoint: Checkpoint, limit: int | None) -> None:
        self.checkpoint = checkpoint
        self.limit = limit
        self.known: dict[tuple[int, ...], str] = {}

    def __call__(self, texts: list[str]) -> list[str]:
        sources = [self._encode(text) for text in texts]
        new = [source for source in dict.fromkeys(sources) if source not in self.known]
        outputs = generate_all(self.checkpoint, list(map(list, new)), limit=self.limit)
        self.known.update(zip(new, map(self.checkpoint.target.decode, outputs), strict=True))
        return [self.known[source] for source in sources]

    def _encode(self, text: str) -> tuple[int, ...]:
        try:
            return tuple(encode(self.checkpoint.source, text, self.checkpoint.generation.input_limit))
        except Problem as problem:
            raise Problem("in_sentence", start=text[:30], reason=problem) from problem


def _in_twos(sentences: list[str]) -> list[str]:
    return list(map(join_sentences, sentences[::2], sentences[1::2]))


def _score(direction: str, variant: str, outputs: list[str], references: list[str]) -> Score:
    outputs = [unicodedata.normalize("NFC", output) for output in outputs]  # as the references are
    chrf = CHRF().corpus_score(outputs, [references]).score
    return Score(direction, variant, _bleu(outputs, references), chrf)


def _bleu(outputs: list[str], references: list[str]) -> float | None:
    """BLEU counts runs of up to four words, so it needs references with that many that it can tell apart."""
    unspaced = sum(has_kana(text) or UNSPACED.search(text) is not None for text in references)
    if unspaced >= len(references) / 2:
        return None
    bleu = BLEU(force=True, tokenize="zh" if is_chinese(references) else "13a")
    if all(len(bleu.tokenizer(text).split()) < 4 for text in references):
        return None
    return bleu.corpus_score(outputs, [references]).score
