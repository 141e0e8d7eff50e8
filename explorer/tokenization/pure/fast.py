"""The `tokenizers` library in pure Python, for the steps that `training/export/tokenizer_json.py` lists.

The library has Unicode tables of its own, so a few rare pairs of marks differ: one that is newer than
Unicode 9 beside another, a Burmese or Tai vowel sign on a respelled character, or an Arabic number sign
before a respelled character that has an accent.
"""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from explorer.tokenization.fast import UNTYPABLE, with_marks
from explorer.tokenization.labels import BYTE_PIECE
from explorer.tokenization.pure.bpe import byte_pieces, merged
from explorer.tokenization.pure.rules import Rules
from explorer.tokenization.tokenizer import SPACE, Token, Tokenizer

# The marks that are of another category than M, but still belong to the character before them.
OTHER_MARKS = re.compile("[\u0e33\u0eb3\u200c\u200d\uff9e\uff9f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]")
LONGEST_CLUSTER = 5  # bytes; the library looks up a longer one character by character


class Aligned(NamedTuple):
    text: str
    places: list[int]  # where each character was typed


class PureFastTokenizer(Tokenizer):
    def __init__(
        self, rules: Rules, replacements: Sequence[Sequence[str]], merges: Iterable[Sequence[str]], **ids: Any
    ) -> None:
        """`replacements` are patterns and their substitutes. `ids` are the arguments of `Tokenizer`."""
        super().__init__(**ids)
        self.rules = rules
        self.replacements = [*replacements, (r"\A\s+|(?<!\s)\s+\Z", "")]
        self.ranks = {tuple(pair): rank for rank, pair in enumerate(merges)}

    def _tokens(self, text: str) -> list[Token]:
        normal, places = self._aligned(text)
        blank = "(?!)" if self.blank_id is None else re.escape(self.pieces[self.blank_id])
        tokens, at = list[Token](), 0
        for n, chunk in enumerate(re.split(rf"((?<!\s)\s*{blank})", normal)):
            for piece in [chunk] if n % 2 else merged(chunk.replace(" ", SPACE), self._rank):
                entries = [piece.lstrip()] if n % 2 else [piece] if piece in self.ids else byte_pieces(piece)
                tokens += (
                    Token(self.ids[one], places[at], places[at + len(piece) - 1] + 1) for one in entries
                )
                at += len(piece)
        return with_marks(text, tokens)

    def _rank(self, left: str, right: str) -> int | None:
        return self.ranks.get((left, right))

    def _normalized(self, text: str) -> str:
        return self._aligned(text).text.replace(SPACE, " ")

    def _aligned(self, text: str) -> Aligned:
        aligned = _composed(_respelled(_composed(Aligned(text, list(range(len(text))))), self.rules))
        for pattern, substitute in self.replacements:
            aligned = _replaced(aligned, pattern, substitute)
        return aligned

    def _joined(self, ids: list[int]) -> str:
        runs = groupby(ids, lambda token_id: BYTE_PIECE.fullmatch(self.pieces[token_id]) is None)
        texts = (b"".join(map(self.bytes_of, run)).decode(errors="surrogateescape") for _, run in runs)
        whole = (
            text for text in texts if not re.search("[\udc80-\udcff]", text)
        )  # one bad byte spoils its run
        return "".join(whole).replace("\ufffd", "").replace(UNTYPABLE, "")


def _composed(old: Aligned) -> Aligned:
    """Return the text in Unicode's form NFC."""
    begins = defaultdict[str, deque[bool]](
        deque
    )  # for each use of a part, whether a character begins with it
    for character in old.text:
        for n, part in enumerate(unicodedata.normalize("NFD", character)):
            begins[part].append(n == 0)
    text = unicodedata.normalize("NFC", old.text)
    used = [sum(begins[part].popleft() for part in unicodedata.normalize("NFD", one)) for one in text]
    return _rewritten(old, text, used)


def _respelled(old: Aligned, rules: Rules) -> Aligned:
    """Return the text with the rules applied. Unlike SentencePiece, the library takes the shortest rule."""
    text, used = "", list[int]()
    for cluster in _clusters(old.text):
        is_whole = len(cluster.encode()) <= LONGEST_CLUSTER and any(rules(cluster, 0))
        for typed in [cluster] if is_whole else cluster:
            _, written = next(rules(typed, 0), (1, typed))
            text += written
            used += (int(n < len(typed)) for n in range(len(written)))
            if used:
                used[-1] += max(0, len(typed) - len(written))
    return _rewritten(old, text, used)


def _rewritten(old: Aligned, text: str, used: list[int]) -> Aligned:
    """Return a new text, each of whose characters uses up so many of the old one's, with their places."""
    places, at = [], 0
    for count in used:
        places.append(old.places[at if count else at - 1])
        at += count
    return Aligned(text, places)


def _replaced(old: Aligned, pattern: str, substitute: str) -> Aligned:
    places = list(old.places)
    for match in reversed(list(re.finditer(pattern, old.text))):
        places[match.start() : match.end()] = [old.places[match.end() - 1]] * len(substitute)
    return Aligned(re.sub(pattern, substitute, old.text), places)


def _clusters(text: str) -> Iterator[str]:
    """Yield each character with the marks that follow it. A control character takes none."""
    start = 0
    for n in range(1, len(text)):
        is_control = unicodedata.category(text[n - 1]) in ("Cc", "Cf", "Zl", "Zp") and not _is_mark(
            text[n - 1]
        )
        if (is_control or not _is_mark(text[n])) and text[n - 1 : n + 1] != "\r\n":
            yield text[start:n]
            start = n
    yield text[start:]


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M") or OTHER_MARKS.match(character) is not None
