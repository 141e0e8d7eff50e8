"""Word boundaries and readings of Japanese. Only training needs a segmenter."""

from functools import cache
from typing import Any, NamedTuple

import fugashi
import jaconv

from explorer.tasks.scripts import KANJI, has_kana

# The dictionary prefers formal readings; people type these.
EVERYDAY_READINGS = {"私": "わたし", "日本": "にほん", "明日": "あした", "言う": "いう", "昨夜": "さくや"}
READINGS_BEFORE_SAN = {"母": "かあ", "父": "とう", "兄": "にい", "姉": "ねえ"}
NANI_BEFORE = frozenset({"を", "が", "も", "か", "に", "より", "から", "？", "?", "。", "し", "する", "やっ"})


class Word(NamedTuple):
    written: str  # with any space before it
    reading: str  # kanji spelled out in hiragana


def words(sentence: str) -> list[Word]:
    """Return the words of a Japanese sentence. Any other language comes back in one piece."""
    if not has_kana(sentence):
        return [Word(sentence, sentence)]
    nodes = _tagger()(sentence)
    following = [node.surface for node in nodes[1:]] + [""]
    return [
        Word(node.white_space + node.surface, node.white_space + _reading(node, after))
        for node, after in zip(nodes, following, strict=True)
    ]


def _reading(node: Any, following: str) -> str:
    written: str = node.surface
    if not KANJI.search(written):
        return written
    if written in READINGS_BEFORE_SAN and following in ("さん", "ちゃん"):
        return READINGS_BEFORE_SAN[written]
    if written == "何" and following in NANI_BEFORE:
        return "なに"
    return EVERYDAY_READINGS.get(written) or jaconv.kata2hira(node.feature.kana or written)


@cache
def _tagger() -> Any:
    return fugashi.Tagger()
