"""Telling a row of column names from a row of sentences."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

# Each line is one meaning, so that the word pair 日本語, Japanese is not taken for two column names.
NAMES = """
    japanese ja jp jpn 日本語 和文 和訳 日 日文 日语 日語
    english en eng 英語 英文 英訳 英 英语
    chinese zh zho cmn cn 中国語 中文 汉语
    korean ko kor 韓国語 한국어
    french fr fra フランス語 français
    german de deu ドイツ語 deutsch
    spanish es spa スペイン語 español
    source src original input 原文 入力
    target tgt trg output 出力
    translation reference 訳 訳文 翻訳 対訳
    sentence sentences text 文 例文 テキスト
    word term 単語
    meaning definition 意味
    front 表
    back 裏
    column col field 列
    language lang 言語
    id no number index 番号
    passage context paragraph 文章 本文 文脈
    question 質問 問題 問い 設問
    answer answers 答え 解答 回答 正解
"""
MEANINGS = {word: line.split()[0] for line in NAMES.splitlines() for word in line.split()}
WORDS = re.compile(r"[^\W\d_]+|\d+")
SENTENCE_END = tuple('.?!。？！．"」”')


def meaning(cell: str) -> tuple[str, ...]:
    """What a column name such as `sentence_ja` says; nothing for any other text."""
    words = WORDS.findall(unicodedata.normalize("NFKC", cell).lower())
    known = all(word in MEANINGS or word.isdecimal() for word in words) and any(map(str.isalpha, words))
    is_name = known and (cell.lower() == "no." or not cell.endswith(SENTENCE_END))
    return tuple(MEANINGS.get(word, word) for word in words) if is_name else ()


def has_known_names(cells: Sequence[str], next_row: Sequence[str]) -> bool:
    """A name that the next row repeats is a tag, such as `eng` beside each English sentence."""
    has_sentence = any(cell.endswith(SENTENCE_END) and not meaning(cell) for cell in cells)
    return not has_sentence and len({meaning(cell) for cell in cells if cell not in next_row} - {()}) > 1


def is_unlike_its_columns(cells: Sequence[str], columns: Sequence[Sequence[str]]) -> bool:
    """Names that we do not know: short, with no full stop, and one in another script than its column."""
    if not _are_bare_words(cells) or len(set(cells)) == 1:
        return False
    for cell, column in zip(cells, columns, strict=False):
        usual, count = Counter(map(_script, column)).most_common(1)[0]
        if any(column) and _script(cell) not in (usual, "") and count == len(column) >= 3:
            return True
    return False


def is_only_row_of_words(cells: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Bare words above full sentences may be a header, or just a word and its translation."""
    return _are_bare_words(cells) and len(others) >= 5 and all(r[0].endswith(SENTENCE_END) for r in others)


def _are_bare_words(cells: Sequence[str]) -> bool:
    return all(len(cell) <= 30 and not cell.endswith(SENTENCE_END) for cell in cells)


def _script(text: str) -> str:
    letters = list(filter(str.isalpha, text))
    if not letters:
        return ""
    return "Latin" if max(letters) < "\u0250" else "other"
