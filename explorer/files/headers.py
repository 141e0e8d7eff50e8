"""The column names that we know, and the columns that they ask for."""

import re
import unicodedata
from collections.abc import Sequence

# Each line is one meaning, so that the word pair 日本語, Japanese is not taken for two column names.
LANGUAGES = """
    japanese ja jp jpn 日本語 和文 和訳 日 日文 日语 日語
    english en eng 英語 英文 英訳 英 英语
    chinese zh zho cmn cn 中国語 中文 汉语
    korean ko kor 韓国語 한국어
    french fr fra フランス語 français
    german de deu ドイツ語 deutsch
    spanish es spa スペイン語 español
"""
ROLES = """
    source src original input front word term 原文 入力 表 単語
    target tgt trg output back meaning definition translation reference 出力 裏 意味 訳 訳文 翻訳 対訳
    text sentence sentences 文 例文 テキスト
    passage context paragraph 文章 本文 文脈
    question 質問 問題 問い 設問
    answer answers 答え 解答 回答 正解
    label id no number index column col field language lang 番号 列 言語
"""
MEANINGS = {word: line.split()[0] for line in (LANGUAGES + ROLES).splitlines() for word in line.split()}
WORDS = re.compile(r"[^\W\d_]+")


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


def meaning(cell: str) -> frozenset[str]:
    """Return the roles and languages that a column name such as `sentence_ja` states, if it is one."""
    words = WORDS.findall(folded(cell))
    is_name = all(word in MEANINGS for word in words) and not cell.endswith(tuple(".?!。？！"))
    return frozenset(MEANINGS[word] for word in words if is_name)


def named_columns(header: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return the indices of the columns with these `names`, or of the header's two languages; else none."""
    named = {n: found for n, found in enumerate(map(meaning, header)) if found and "label" not in found}
    is_pair = "source" in names
    if is_pair and len(named) != 2:  # a `source` beside other text may say where that text is from
        return []
    matches = [[n for n in named if name in named[n]] for name in names]
    if all(len(match) == 1 for match in matches):
        return [n for (n,) in matches]
    return list(named) if is_pair and all(found & {*LANGUAGES.split()} for found in named.values()) else []
