"""Which writing system a text is in."""

import re
from collections.abc import Sequence

KANA = re.compile("[ぁ-ヿ]")
KANJI = re.compile("[一-鿿々]")


def has_kana(text: str) -> bool:
    return KANA.search(text) is not None


def is_chinese(sentences: Sequence[str]) -> bool:
    """Mostly Chinese characters, with hardly any kana among them."""
    text = "".join(sentences[:2000])
    kanji, kana = len(KANJI.findall(text)), len(KANA.findall(text))
    return kanji > sum(map(str.isalpha, text)) / 3 and kana < kanji / 20
