"""Which tokens are words, and which are pieces of one. There is no dictionary, so Japanese is a guess."""

import re
from collections.abc import Sequence
from itertools import pairwise

from explorer.tokenization.tokenizer import SPACE, Tokenizer

JOINS_A_WORD = "##"  # how WordPiece marks a piece that is not a word's first
KATAKANA, KANJI, HIRAGANA = "[ァ-ヺー]", "[一-鿿々]", "[ぁ-ゖ]"
JAPANESE = re.compile(f"{KATAKANA}|{KANJI}|{HIRAGANA}")
PARTICLES = frozenset(["は", "が", "を", "に", "の", "と", "へ", "も", "で", "や", "から", "まで", "より"])
ENDINGS = frozenset(
    ["です", "でし", "でしょう", "だ", "だっ", "だろう", "な", "か", "ね", "よ", "する", "して", "した", "し"]
)


def is_word(tokenizer: Tokenizer, token_id: int) -> bool:
    """Whether the token is a word or a piece of one, and not punctuation, raw bytes or a special token."""
    is_text = token_id not in tokenizer.special_ids and not tokenizer.is_rare(token_id)
    return is_text and token_id in tokenizer.pieces and any(map(str.isalnum, tokenizer.piece(token_id)))


def word_spans(tokenizer: Tokenizer, ids: Sequence[int]) -> list[range]:
    """Return, for each token, the positions of all the tokens of its word."""
    breaks = [n for n in range(1, len(ids)) if not _continues(tokenizer, ids[n - 1], ids[n])]
    return [
        range(start, stop) for start, stop in pairwise([0, *breaks, len(ids)]) for _ in range(start, stop)
    ]


def word_at(tokenizer: Tokenizer, ids: Sequence[int], position: int) -> str:
    """Return the word that the token at this position belongs to; or nothing, if the token stands alone."""
    span = word_spans(tokenizer, ids)[position]
    return tokenizer.decode(ids[span.start : span.stop]) if len(span) > 1 else ""


def _continues(tokenizer: Tokenizer, before: int, token_id: int) -> bool:
    if {before, token_id} & tokenizer.special_ids:
        return False
    if tokenizer.piece(token_id).startswith(JOINS_A_WORD):
        return True
    data = tokenizer.bytes_of(token_id)
    if data and 0x80 <= data[0] < 0xC0:  # the rest of a character's bytes
        return True
    left, right = tokenizer.piece(before), tokenizer.piece(token_id)
    if not tokenizer.marks_spaces or right.startswith(SPACE) or not (left[-1:] + right[:1]).isalnum():
        return False
    if not JAPANESE.search(left[-1] + right[0]):
        return left[-1].isdigit() == right[0].isdigit()
    if re.fullmatch(KATAKANA * 2, left[-1] + right[0]):
        return True
    if re.fullmatch(KANJI * 2, left[-1] + right[0]):  # two words of two kanji each may well touch: 毎朝新聞
        return min(len(left.removeprefix(SPACE)), len(right)) == 1
    # Hiragana after a lone kanji is its ending, as in 読|んだ, unless it is a particle.
    is_stem = re.fullmatch(KANJI, left.removeprefix(SPACE)) and re.match(HIRAGANA, right)
    return bool(is_stem) and right not in PARTICLES | ENDINGS
