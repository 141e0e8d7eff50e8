"""The word that ends a Japanese clause, and its conjugation."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import fugashi

Conjugation = Literal["godan", "ichidan", "suru", "kuru", "adjective", "copula"]

# A godan verb's last kana, and what replaces it before ない, ます and た.
GODAN = {
    "う": ("わ", "い", "った"),
    "く": ("か", "き", "いた"),
    "ぐ": ("が", "ぎ", "いだ"),
    "す": ("さ", "し", "した"),
    "つ": ("た", "ち", "った"),
    "ぬ": ("な", "に", "んだ"),
    "ぶ": ("ば", "び", "んだ"),
    "む": ("ま", "み", "んだ"),
    "る": ("ら", "り", "った"),
}
CONJUGATIONS: dict[str, Conjugation] = {
    "五段": "godan",
    "一段": "ichidan",
    "レル": "ichidan",
    "サ行変格": "suru",
    "カ行変格": "kuru",
    "形容詞": "adjective",
    "タイ": "adjective",
}
ENDING = re.compile("(?P<negative>ない|なかっ|ません)?(ます|まし|です|でし)?(?P<past>た|だ)?(です)?")
COPULA = re.compile("(?P<stem>.*?)(だ|です|である|(?P<past>だった|でした|であった))")


@cache
def tagger() -> Any:
    return fugashi.Tagger()


@dataclass(frozen=True)
class Predicate:
    base: str  # the dictionary form; for the copula, whatever stands before it
    conjugation: Conjugation
    past: bool = False
    negative: bool = False

    @property
    def is_verb(self) -> bool:
        return self.conjugation not in ("adjective", "copula")

    def plain(self) -> str:
        if self.conjugation == "copula":
            return self.base + ("だった" if self.past else "だ")
        if self.conjugation == "adjective":
            return self._adjective_stem() + "かった" if self.past else self.base
        if self.negative:
            return self._stems()[0] + ("なかった" if self.past else "ない")
        return self._stems()[2] if self.past else self.base

    def polite(self) -> str:
        if self.conjugation == "copula":
            return self.base + ("でした" if self.past else "です")
        if self.conjugation == "adjective":
            return self.plain() + "です"
        endings = ("ません", "ませんでした") if self.negative else ("ます", "ました")
        return self._stems()[1] + endings[self.past]

    def before_noun(self) -> str:
        return self.base + "な" if self.conjugation == "copula" and not self.past else self.plain()

    def te_form(self) -> str:
        if self.conjugation == "copula":
            return self.base + "で"
        if self.conjugation == "adjective" or self.negative:
            return self.continuative() + ("" if self.negative else "て")
        past = self._stems()[2]
        return past[:-1] + ("て" if past.endswith("た") else "で")

    def continuative(self) -> str:
        if self.conjugation == "copula":
            return self.base + "で"
        if self.conjugation == "adjective":
            return self._adjective_stem() + "く"
        return (
            self._stems()[0] + "なくて"
            if self.negative
            else re.sub("(?<=[てで])い$", "おり", self._stems()[1])
        )

    def extensions(self) -> list["Predicate"]:
        """Return predicates for the same act as going on, wished for, planned and so on."""
        if not self.is_verb or self.negative or self.base.endswith(("いる", "ある")):
            return [self]
        return [
            *[Predicate(self.te_form() + "いる", "ichidan")] * 4,
            replace(self, base=self.te_form() + "くれる", conjugation="ichidan"),
            replace(self, base=self.te_form() + "しまう", conjugation="godan"),
            Predicate(self._stems()[1] + "たい", "adjective"),
            Predicate(self.base + "予定", "copula"),
            Predicate(self.base + "つもり", "copula"),
            Predicate(self.base + "ことができる", "ichidan"),
            Predicate(self._stems()[2] + "ことがある", "godan"),
        ]

    def _adjective_stem(self) -> str:
        return re.sub("いい$", "よい", self.base)[:-1] if not self.base.endswith("わいい") else self.base[:-1]

    def _stems(self) -> tuple[str, str, str]:
        """Return the stem before ない, the stem before ます, and the plain past."""
        if self.conjugation == "godan":
            root, (before_nai, before_masu, past) = self.base[:-1], GODAN[self.base[-1]]
            past = "った" if self.base.endswith(("行く", "ていく")) else past
            negative = self.base[:-2] if self.base.endswith("ある") else root + before_nai
            return negative, root + before_masu, root + past
        if self.base.endswith("くる") and self.conjugation == "kuru":
            return self.base[:-2] + "こ", self.base[:-2] + "き", self.base[:-2] + "きた"
        stem = self.base[:-2] + "し" if self.conjugation == "suru" else self.base[:-1]
        return stem, stem, stem + "た"


@cache
def read_predicate(text: str) -> Predicate | None:
    """Return the predicate of a statement's ending, or None if it cannot be conjugated back to `text`."""
    if copula := COPULA.fullmatch(text):
        found = Predicate(copula["stem"], "copula", bool(copula["past"]))
        last = tagger()(text)[-2:][0].feature.pos1
        if not found.base or (last not in ("動詞", "形容詞") and not found.base.endswith(tuple("たんのう"))):
            return found
    words = [(word.surface, word.feature) for word in tagger()("それを" + text)][2:]
    for index in reversed(range(len(words))):
        feature = words[index][1]
        conjugation = next((name for mark, name in CONJUGATIONS.items() if mark in feature.cType), None)
        ending = ENDING.fullmatch("".join(surface for surface, _ in words[index + 1 :]))
        if conjugation and ending and feature.orthBase:
            base = "".join(surface for surface, _ in words[:index]) + feature.orthBase
            if words[index][0] == "行っ":  # could be 行う, but nearly always is not
                base = base[:-1] + "く"
            if conjugation == "godan" and base[-1] not in GODAN:
                return None
            found = Predicate(base, conjugation, bool(ending["past"]), bool(ending["negative"]))
            return found if text in (found.plain(), found.polite()) else None
    return None
