"""Furigana: a word's reading, in brackets after it. A model would take it for more words.

Brackets also hold remarks, as in 果物（りんご）. So kana is furigana only if it spells what it follows.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from explorer.errors import Problem
from explorer.tasks.scripts import KANJI

READINGS_FILE = Path(__file__).with_name("kanji_readings.txt")
LONGEST_WORD = 4  # characters, in that file
LONGEST_READING = 24
KANA = "[ぁ-ゖ\u3099\u309aァ-ヺーｦ-ﾟ 　]"
BRACKETED = re.compile(rf"[ 　]?[（(《〈【\[［]({KANA}{{1,{LONGEST_READING}}})[）)》〉】\]］]")
# Aozora Bunko's notation leaves no doubt: ｜ marks where the word begins, and may be left out before kanji.
MARKED = re.compile(r"｜([^｜《\n]{1,20})《([^《》\n]{1,40})》|([一-鿿々])《([ぁ-ゖ\u3099\u309aー]{1,20})》")
AS_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
FOLDING = AS_HIRAGANA | dict.fromkeys(map(ord, "\u3099\u309a "))  # a sound is often voiced inside a word
NUMERALS = str.maketrans("0123456789０１２３４５６７８９", "〇一二三四五六七八九" * 2)


def without_furigana(text: str) -> str:
    return _separated(text)[0]


def furigana_notices(*texts: str | None) -> list[Problem]:
    """Return a notice that names the first readings in these texts, if they have any."""
    readings = [reading for text in filter(None, texts) for reading in _separated(text)[1]]
    return (
        [Problem("furigana", readings="、".join(readings[:5]) + "…" * (len(readings) > 5))]
        if readings
        else []
    )


def _separated(text: str) -> tuple[str, list[str]]:
    """Return the text without its readings, and the readings."""
    readings = []

    def marked(match: re.Match[str]) -> str:
        readings.append(match[2] or match[4])
        return match[1] or match[3]

    def bracketed(match: re.Match[str]) -> str:
        before = match.string[max(0, match.start() - LONGEST_READING) : match.start()]
        if not spells_end(before, match[1], _readings()):
            return match[0]
        readings.append(match[1])
        return ""

    return BRACKETED.sub(bracketed, MARKED.sub(marked, text)), readings


def spells_end(text: str, kana: str, readings: Mapping[str, Sequence[str]]) -> bool:
    """Return whether the kana is a way to read the text's last few characters, a kanji among them."""
    text = re.sub("(.)々", r"\1\1", folded(text.translate(NUMERALS).replace("一〇", "十")))
    kana = folded(kana)
    # From the end backwards: for each place in the text, how much of the kana may be left to account for.
    left: dict[int, set[int]] = {len(text): {len(kana)}}
    while left:
        end = max(left)
        lengths = left.pop(end)
        if 0 in lengths and KANJI.search(text, end):
            return True
        for start in range(max(0, end - LONGEST_WORD), end):
            for reading in readings.get(text[start:end]) or [text[start:end]]:
                if found := {n - len(reading) for n in lengths if kana.endswith(reading, 0, n)}:
                    left.setdefault(start, set()).update(found)
    return False


def folded(text: str) -> str:
    """Return the text in hiragana, without voicing marks and spaces."""
    return unicodedata.normalize("NFKD", text).translate(FOLDING)


@cache
def _readings() -> dict[str, list[str]]:
    lines = READINGS_FILE.read_text(encoding="utf-8").splitlines()
    return {word: readings for word, *readings in map(str.split, lines) if word != "#"}
