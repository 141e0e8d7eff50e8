"""A tokenizer for Japanese: MeCab finds the words, and each is split into WordPieces or characters."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from explorer.tokenization.misreading import MOST_MARKS
from explorer.tokenization.tokenizer import Token, Tokenizer, any_of

# Characters. MeCab's time grows with the square of an unknown word's length, and a huge text crashes it.
LONGEST_STRETCH = 4000


class Rules(NamedTuple):
    normalizes: bool  # to NFKC
    lowers: bool
    keeps_case: frozenset[str]
    by_character: bool


class MecabTokenizer(Tokenizer):
    def __init__(
        self,
        tagger: Callable[[str], Iterable[Any]],
        vocab: dict[str, int],
        added: Mapping[str, int],
        roles: Mapping[str, str],
        special: Iterable[str],
        rules: Rules,
    ) -> None:
        """`added` tokens are never split. `roles` names the special tokens, as in `cls_token`."""
        from tokenizers.models import WordPiece  # late, because the browser lacks it

        super().__init__(
            {**vocab, **added},
            special_ids=(vocab[piece] for piece in special if piece in vocab),
            unknown_id=vocab[roles["unk_token"]],
            opening=[vocab[roles["cls_token"]]],
            closing=[vocab[roles["sep_token"]]],
            blank_id=vocab[roles["mask_token"]],
        )
        self.tagger, self.rules, self.unknown = tagger, rules, roles["unk_token"]
        self.lock = threading.Lock()  # a tagger holds its last result
        self.whole = re.compile(f"({any_of([roles['mask_token'], *added])})")
        self.word_piece = WordPiece(vocab, unk_token=self.unknown)

    def _tokens(self, text: str) -> list[Token]:
        tokens, at = [], 0
        for n, chunk in enumerate(self.whole.split(text)):
            if n % 2:
                tokens.append(Token(self.ids[chunk], at, at + len(chunk)))
            elif chunk:
                normal, spans = self._aligned(chunk)
                tokens += (
                    Token(token_id, at + spans[start][0], at + spans[end - 1][1])
                    for token_id, start, end in self._split(normal)
                )
            at += len(chunk)
        return tokens

    def _aligned(self, text: str) -> tuple[str, list[tuple[int, int]]]:
        """Return the text as MeCab gets it, and for each of its characters the stretch that was typed."""
        normal, spans = [], []
        for start, end in _clusters(text):
            typed = text[start:end].replace("\0", " ")  # MeCab would stop reading there
            normal.append(unicodedata.normalize("NFKC", typed) if self.rules.normalizes else typed)
            spans += [(start, end)] * len(normal[-1])
        return "".join(normal), spans

    def _split(self, text: str) -> Iterator[Token]:
        for first in range(0, len(text), LONGEST_STRETCH):
            with self.lock:
                words = [word.surface for word in self.tagger(text[first : first + LONGEST_STRETCH])]
            end = first
            for word in words:
                start = text.index(word, end)
                end, at = start + len(word), start
                is_lowered = self.rules.lowers and word not in self.rules.keeps_case
                for token_id, length in self._pieces(word.lower() if is_lowered else word):
                    yield Token(token_id, min(at, end - 1), min(at + length, end))  # İ grows when lowered
                    at += length

    def _pieces(self, word: str) -> Iterator[tuple[int, int]]:
        """Yield each piece's id, and how many characters it covers."""
        if self.rules.by_character:
            for character in unicodedata.normalize("NFKC", word):
                yield self.ids.get(character, self.ids[self.unknown]), 1
            return
        for part in word.split():
            for n, piece in enumerate(self.word_piece.tokenize(part)):
                yield piece.id, len(part) if piece.value == self.unknown else len(piece.value) - 2 * (n > 0)

    def _normalized(self, text: str) -> str:
        normal = self._aligned(text)[0]
        if not self.rules.lowers:
            return normal
        return "".join(part if n % 2 else part.lower() for n, part in enumerate(self.whole.split(normal)))

    def _joined(self, ids: list[int]) -> str:
        return " ".join(self.pieces[token_id] for token_id in ids).replace(" ##", "")


def _clusters(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans that can be normalised apart: a character, with the marks or jamo that join it."""
    start = 0
    for n, character in enumerate(text):
        first = unicodedata.normalize("NFKD", character)[0]
        joins = unicodedata.category(first).startswith("M") or "\u1160" <= first <= "\u11ff"
        if n and (not joins or n - start > MOST_MARKS):
            yield start, n
            start = n
    yield start, len(text)
