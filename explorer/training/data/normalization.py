"""Spelling rules that go inside the SentencePiece models, so that every reader applies them."""

import string
import sys
import tempfile
import unicodedata
from pathlib import Path
from typing import Any

import sentencepiece
from sentencepiece import sentencepiece_model_pb2

Rules = dict[str, str]

SPACES = " \t\n\r\v\f\x85\u00a0\u2028\u2029\u3000"
INVISIBLE = "\u00ad\u200b\u200e\u200f\u2060\ufe0e\ufe0f\ufeff\x7f" + "".join(map(chr, range(1, 32)))
STRAIGHTENED = {"‘": "'", "’": "'", "´": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "〜": "～"}
JAPANESE_STYLE = "？！…～（）："  # right in Japanese output, so only the source side folds them
CHINESE_STYLE = "；．‘’“”"  # likewise in Chinese output
GAPS = (" ", "  ", "\u3000", "\u3000\u3000", "\n", "\r\n")  # a rule can only match fixed text
CLOSING = ",.?!:;"


def is_japanese(character: str) -> bool:
    """Return whether the character is written without spaces: kana, kanji or Japanese punctuation."""
    return "\u3001" <= character <= "\u30ff" or "\u4e00" <= character <= "\u9fff"


def target_rules(chinese: bool) -> Rules:
    """Return the output's spelling rules: NFKC, straight quotes, and no spaces before Japanese words."""
    kept = JAPANESE_STYLE + CHINESE_STYLE if chinese else JAPANESE_STYLE
    return _dropping_spaces(_spelling(chinese) | {mark: mark for mark in kept}, closing="")


def source_rules(chinese: bool) -> Rules:
    """Return the input's spelling rules: the output's, with lower case and no space before closing marks."""
    rules = {typed: clean.lower() for typed, clean in _spelling(chinese).items()} | {"〜": "~"}
    for character in map(chr, range(0x2000)):
        if character not in rules and character != character.lower():
            rules[character] = character.lower()
    return _dropping_spaces(rules, CLOSING)


def compiled(rules: Rules) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "rules.tsv")
        table.write_text(as_table(rules), encoding="ascii", newline="\n")
        sentencepiece.set_min_log_level(2)
        return sentencepiece.SentencePieceNormalizer(rule_tsv=str(table))


def build_into(model: Any, normalizer: Any) -> None:
    rules = sentencepiece_model_pb2.NormalizerSpec.FromString(normalizer.serialized_normalizer_spec())
    model.normalizer_spec.name = "user_defined"
    model.normalizer_spec.precompiled_charsmap = rules.precompiled_charsmap


def as_table(rules: Rules) -> str:
    """Return SentencePiece's rule file: a line for each rule, with typed and clean code points in hex."""

    def code_points(text: str) -> str:
        return " ".join(f"{ord(character):X}" for character in text)

    return "".join(f"{code_points(typed)}\t{code_points(clean)}\n" for typed, clean in rules.items())


def _spelling(chinese: bool) -> Rules:
    spellings = [kana + mark for kana in map(chr, range(0xFF66, 0xFF9E)) for mark in "ﾞﾟ"]
    for character in map(chr, range(1, sys.maxunicode + 1)):
        if unicodedata.decomposition(character) or "가" <= character <= "힣":
            spellings += [character, unicodedata.normalize("NFD", character)]
    rules = {typed: clean for typed in spellings if (clean := unicodedata.normalize("NFKC", typed)) != typed}
    rules |= dict.fromkeys(INVISIBLE, "") | dict.fromkeys(SPACES, " ") | STRAIGHTENED
    if chinese:  # where ，and 、 are different marks
        return rules | {"，": "，"}
    # ，and ．are Japanese punctuation, except straight after a full-width letter or digit.
    rules |= {"，": "、", "．": "。"}
    for plain in string.ascii_letters + string.digits:
        wide = chr(ord(plain) + 0xFEE0)
        rules |= {f"{wide}，": f"{plain},", f"{wide}．": f"{plain}."}
    return rules


def _dropping_spaces(rules: Rules, closing: str) -> Rules:
    def stands_close(text: str) -> bool:
        return text != "" and (is_japanese(text[0]) or text[0] in closing)

    plain = {c: c for c in map(chr, range(0xA000)) if stands_close(c)}
    close = {typed: clean for typed, clean in (plain | rules).items() if stands_close(clean)}
    spaced = {space + typed: clean for space in GAPS for typed, clean in close.items()}
    return {typed: clean for typed, clean in (rules | spaced).items() if typed != clean}
