"""Translation: a sentence in, a sentence out."""

from collections.abc import Sequence

from explorer.tasks.task import Field, Task


def score(outputs: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """sacreBLEU's chrF, and its BLEU where the references have spaces between their words."""
    from sacrebleu import BLEU, CHRF  # one of the training packages

    scores = {"chrF": CHRF().corpus_score(outputs, [references]).score}
    if sum(any("ぁ" <= letter <= "鿿" for letter in text) for text in references) < len(references) / 2:
        scores["BLEU"] = BLEU(force=True).corpus_score(outputs, [references]).score
    return scores


TRANSLATE = Task(
    name="translate",
    fields=(Field("text", "text"),),
    default_model="bundled",
    # An output much longer than its source is a loop, which nobody needs to see to the end.
    longest_output=lambda source_tokens: 2 * source_tokens + 16,
    score=score,
)
