"""Question answering: a passage and a question in, a short answer out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from explorer.tasks.task import Field, Task

ANSWER_TOKENS = 40
NO_ANSWER = "わかりません"  # what `bundled-questions` was taught to write when the passage does not say
ARTICLES = {"a", "an", "the"}
UNIT = re.compile(r"[々-鿿]|[^\s々-鿿]+")  # a Japanese character, or a spaced word


def units(answer: str) -> list[str]:
    """Return the words or characters to compare. As in SQuAD, case, punctuation and articles are dropped."""
    plain = unicodedata.normalize("NFKC", answer).lower()
    bare = "".join(character for character in plain if unicodedata.category(character)[0] not in "PS")
    return [unit for unit in UNIT.findall(bare) if unit not in ARTICLES]


def score(outputs: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    pairs = [(units(output), units(reference)) for output, reference in zip(outputs, references, strict=True)]
    return {
        "exact match": 100 * fmean(given == right for given, right in pairs),
        "F1": 100 * fmean(_f1(given, right) for given, right in pairs),
    }


def _f1(given: list[str], right: list[str]) -> float:
    if given == right:
        return 1.0
    return 2 * (Counter(given) & Counter(right)).total() / (len(given) + len(right))


QUESTION = Task(
    name="question",
    fields=(Field("text", "passage"), Field("question", "question")),
    default_model="google-t5/t5-small",  # see docs/models.md
    japanese_model="bundled-questions",
    longest_output=lambda _: ANSWER_TOKENS,
)
