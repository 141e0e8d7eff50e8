"""Which writing system a text is in."""

import re
from collections.abc import Sequence

KANA = re.compile("[ぁ-ヿ]")
LATIN_WORD = re.compile("[A-Za-z]+")
KANJI = re.compile("[一-鿿々]")
# Scripts with no spaces between words: Thai to Burmese, Khmer, and Japanese and Chinese with their marks.
UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
)


def has_kana(text: str) -> bool:
    return KANA.search(text) is not None


def is_japanese(text: str) -> bool:
    """Return whether the text is mostly Japanese. A Latin word, often a name, counts as one character."""
    return len(KANA.findall(text)) + len(KANJI.findall(text)) >= max(1, len(LATIN_WORD.findall(text)))


def is_chinese(sentences: Sequence[str]) -> bool:
    """Return whether the sentences are mostly Chinese characters, with hardly any kana among them."""
    text = "".join(sentences[:2000])
    kanji, kana = len(KANJI.findall(text)), len(KANA.findall(text))
    return kanji > sum(map(str.isalpha, text)) / 3 and kana < kanji / 20
