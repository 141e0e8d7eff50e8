"""Translation: a sentence in, a sentence out."""

import unicodedata
from collections.abc import Sequence

from explorer.tasks.scripts import UNSPACED, is_chinese
from explorer.tasks.task import Field, Task


def score(outputs: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """Return sacreBLEU's chrF, and its BLEU where that means something."""
    from sacrebleu import BLEU, CHRF  # one of the training packages

    outputs, references = _composed(outputs), _composed(references)
    scores = {"chrF": CHRF().corpus_score(outputs, [references]).score}
    # BLEU counts runs of up to four words, so it needs references with that many that it can tell apart.
    by_character = is_chinese(references)
    bleu = BLEU(force=True, tokenize="zh" if by_character else "13a")
    unspaced = 0 if by_character else sum(2 * len(UNSPACED.findall(text)) > len(text) for text in references)
    if unspaced < len(references) / 2 and any(len(bleu.tokenizer(text).split()) >= 4 for text in references):
        scores["BLEU"] = bleu.corpus_score(outputs, [references]).score
    return scores


def _composed(texts: Sequence[str]) -> list[str]:
    return [unicodedata.normalize("NFC", text) for text in texts]


TRANSLATE = Task(
    name="translate",
    fields=(Field("text", "text"),),
    default_model="bundled",
    # An output much longer than its source is a loop, which nobody needs to see to the end.
    longest_output=lambda source_tokens: 2 * source_tokens + 16,
)
