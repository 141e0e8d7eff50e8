"""The words of a sentence, found without a dictionary, and other words that are like them."""

import re
import unicodedata
from typing import NamedTuple

from explorer.analysis.measures import cosines
from explorer.arrays import Array, largest
from explorer.tokenization import Tokenizer
from explorer.tokenization.tokenizer import SPACE

INSTRUCTION = re.compile(r"[A-Za-z ]+: ")  # as in "translate English to German: "
AFTER_A_NOUN = ("は", "が", "を", "に", "の", "と", "へ", "も", "で", "から", "まで", "だ")
NEIGHBOURS = 100


class Word(NamedTuple):
    text: str
    start: int  # where it stands in the sentence
    ids: tuple[int, ...]

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def words_of(tokenizer: Tokenizer, sentence: str) -> list[Word]:
    """Return the sentence's words: tokens that touch, in one script. Hiragana is never joined."""
    instruction = INSTRUCTION.match(sentence)
    words: list[Word] = []
    for token in tokenizer.tokens(sentence):
        text = sentence[token.start : token.end].lstrip()
        word = Word(text, token.end - len(text), (token.id,))
        if not text.isalnum() or (instruction and word.start < instruction.end()):
            continue
        touches = words and words[-1].end == word.start
        if touches and script(words[-1].text[-1]) == script(text[0]) != "hiragana":
            earlier = words.pop()
            word = Word(earlier.text + text, earlier.start, earlier.ids + word.ids)
        words.append(word)
    return words


def script(character: str) -> str:
    name = unicodedata.name(character, "")
    if "KATAKANA" in name:
        return "katakana"
    if "HIRAGANA" in name:
        return "hiragana"
    if "IDEOGRAPH" in name:
        return "kanji"
    return "digit" if character.isdigit() else "alphabet"


def carries_meaning(word: Word, sentence: str) -> bool:
    """Guess whether this is a content word: a Japanese noun precedes a particle, and `of` is short."""
    match script(word.text[-1]):
        case "kanji" | "katakana":
            return sentence.startswith(AFTER_A_NOUN, word.end)
        case "hiragana":
            return False
        case "digit":
            return True
    return len(word.text) > 2


def similar_tokens(table: Array, tokenizer: Tokenizer, ids: tuple[int, ...], count: int) -> list[int]:
    """Return the tokens whose embeddings are nearest to these ones' mean, words of the same sort first."""
    text = tokenizer.decode(ids) or "?"
    near = largest(cosines(table[: tokenizer.size], table[list(ids)].mean(0)), NEIGHBOURS)

    def suitability(token: int) -> tuple[bool, ...]:
        other = tokenizer.decode([token])
        is_whole = (
            tokenizer.piece(token).startswith(SPACE) == tokenizer.marks_spaces
            or script(other[0]) != "alphabet"
        )
        is_new = text[:3].casefold() not in other.casefold() and other.casefold() not in text.casefold()
        return other.isalnum(), is_new, is_whole, _sort(other) == _sort(text)

    usable = [
        token for token in near if token not in (*ids, tokenizer.unknown_id) and tokenizer.decode([token])
    ]
    return sorted(usable, key=suitability, reverse=True)[:count]


def _sort(text: str) -> tuple[str, bool]:
    """Return a word's sort. Kanji and katakana both write nouns, so they count as one."""
    return script(text[-1]).replace("katakana", "kanji"), text[0].isupper()
