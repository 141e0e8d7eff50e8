"""An example with other names, nouns and numbers, so that a few thousand cannot be learned by heart."""

import re
from collections import defaultdict
from functools import cache

from explorer.tasks.question import NO_ANSWER
from supplement.questions.examples import Example
from supplement.questions.fillers import Lexicon
from supplement.questions.harvest import EMPTY
from supplement.questions.predicates import tagger

# A common noun's meaning often matters, as 職業 does to 看護師, so most of those stay.
CHANCES = {"person": 0.7, "place": 0.6, "name": 0.6, "katakana": 0.4, "noun": 0.15}
NUMBER = re.compile("[0-9]+")


class Renamer:
    def __init__(self, texts: list[str], lexicon: Lexicon) -> None:
        """New words come from `texts`, where a rare one is as likely as a common one, or are invented."""
        self.lexicon, self.rng = lexicon, lexicon.rng
        self.words: dict[str, list[str]] = defaultdict(list)
        for word, kind in {word: kind for text in texts for word, kind in _nouns(text)}.items():
            self.words[kind].append(word)

    def renamed(self, example: Example) -> Example:
        rng = self.rng
        passage, question, answer = example
        # The question's own nouns change too, or one that the passage lacks would always be a real word.
        nouns = dict(_nouns(passage) + [pair for pair in _nouns(question) if pair[1] != "noun"])
        new = {
            word: self._another(kind)
            for word, kind in nouns.items()
            if rng.random() < CHANCES[kind] * (2 if kind == "noun" and word in question else 1)
        }
        for number in dict.fromkeys(NUMBER.findall(passage + question)):
            new[number] = self._like(number) if rng.random() < 0.6 else number
        if not new:
            return example
        pattern = re.compile("|".join(map(re.escape, sorted(new, key=len, reverse=True))))
        changed = Example(*(pattern.sub(lambda old: new[old[0]], text) for text in example))
        return changed if answer == NO_ANSWER or changed.answer in changed.passage else example

    def _another(self, kind: str) -> str:
        invented = {"person": "name", "name": "brand", "katakana": "katakana"}.get(kind)
        if invented and self.rng.random() < 0.25:
            return self.lexicon.invent(invented)
        count = self.rng.choice([1, 1, 1, 2]) if kind == "katakana" else 1
        return "".join(self.rng.choices(self.words[kind] or [self.lexicon.invent("noun")], k=count))

    def _like(self, number: str) -> str:
        """Return another number of the same size, and as round."""
        digits = number.rstrip("0") or number
        first = digits[0] if len(number) == 4 else self.rng.choice("123456789")  # a year stays a year
        return first + "".join(self.rng.choices("0123456789", k=len(digits) - 1)) + number[len(digits) :]


@cache
def _nouns(text: str) -> list[tuple[str, str]]:
    """Return the words that may be replaced, with their kinds. A lone kanji is often part of another."""
    tagged = ((word.surface, word.feature) for word in tagger()(text))
    return [
        (word, kind)
        for word, tags in tagged
        if len(word) > 1 and not EMPTY.search(word) and (kind := _kind(word, tags.pos2, tags.pos3))
    ]


def _kind(word: str, part: str, detail: str) -> str | None:
    if part == "固有名詞":
        return {"人名": "person", "地名": "place"}.get(detail, "name")
    if part == "普通名詞" and detail == "一般" and re.search("[ァ-ー一-鿿]", word):
        return "katakana" if re.fullmatch("[ァ-ー]+", word) else "noun"
    return None
