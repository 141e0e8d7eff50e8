"""Greedy translations scored with sacreBLEU, for clean text and for text as students type it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import jaconv

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.inference.batch import generate_all
from explorer.inference.runs import encode
from explorer.tasks.translate import score
from explorer.training.data.augmentation import FINAL_PUNCTUATION, join_sentences
from explorer.training.data.corpus import Row
from explorer.training.data.japanese import words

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
NEARLY_FULL_MARKS = 98


class Score(NamedTuple):
    direction: str
    variant: str
    bleu: float | None  # only where it means something
    chrf: float


def evaluate(
    checkpoint: Checkpoint, pairs: list[Row], variants: bool = False, limit: int | None = None
) -> Iterator[Score]:
    translate = CachedOutputs(checkpoint, limit)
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


class CachedOutputs:
    """A model's greedy outputs, which are kept because most respellings give ids that were seen before."""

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
    scores = score(outputs, references)
    return Score(direction, variant, scores.get("BLEU"), scores["chrF"])


def unwritable_references(checkpoint: Checkpoint, pairs: list[Row]) -> Iterator[Problem]:
    """Yield a notice for each column that the model's spelling rules keep from reaching full marks."""
    for number, references in enumerate(zip(*pairs, strict=True), 1):
        best = [checkpoint.target.decode(checkpoint.target.encode(text)) for text in references]
        written = set("".join(best))
        lost = [c for c in dict.fromkeys("".join(references)) if c not in written and not c.isspace()]
        if lost and (chrf := score(best, references)["chrF"]) < NEARLY_FULL_MARKS:
            characters = "".join(lost[:8])
            yield Problem("unwritable_references", column=number, characters=characters, best=f"{chrf:.1f}")
