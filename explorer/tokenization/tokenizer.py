"""What every tokenizer offers. A typed special token, such as `</s>`, is ordinary text."""

import re
import unicodedata
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from explorer.tokenization import labels
from explorer.tokenization.misreading import Misreading, characters, is_visible, loses_meaning, script_of

SPACE = "▁"
PIECES_TO_KNOW_A_SCRIPT = 25


class Token(NamedTuple):
    id: int
    start: int  # where it stands in the text as typed
    end: int

    def typed(self, text: str) -> str:
        return text[self.start : self.end].strip()


class Tokenizer(ABC):
    def __init__(
        self,
        ids: dict[str, int],
        *,
        special_ids: Iterable[int],
        unknown_id: int | None,
        opening: Sequence[int],
        closing: Sequence[int],
        blank_id: int | None = None,
    ) -> None:
        """`opening` and `closing` frame every text. `blank_id` is the one special token that can be typed."""
        self.ids = ids
        self.pieces = {token_id: piece for piece, token_id in ids.items()}
        self.special_ids = set(special_ids)
        self.unknown_id, self.blank_id = unknown_id, blank_id
        self.opening, self.closing = list(opening), list(closing)
        self._read_alone = lru_cache(maxsize=4096)(self._misreading)

    # What each library provides.

    @abstractmethod
    def _tokens(self, text: str) -> list[Token]: ...

    @abstractmethod
    def _normalized(self, text: str) -> str: ...

    @abstractmethod
    def _joined(self, ids: list[int]) -> str:
        """Return the text of these tokens, less any half-written character."""

    def _ids(self, text: str) -> list[int]:
        """Return the ids of `_tokens`. A library can give them far sooner without their places."""
        return [token.id for token in self._tokens(text)]

    def _parts(self, text: str) -> tuple[list[int], list[int], list[int]]:
        return self.opening, self._ids(text), self.closing

    def bytes_of(self, token_id: int) -> bytes:
        piece = self.pieces.get(token_id, f"#{token_id}")  # a model may have more logits than tokens
        byte = labels.BYTE_PIECE.fullmatch(piece)
        return bytes.fromhex(byte[1]) if byte else piece.replace(SPACE, " ").encode()

    # Text to ids.

    @property
    def size(self) -> int:
        return len(self.pieces)

    def normalized(self, text: str) -> str:
        """Return the text after the spelling rules, as it is about to be split."""
        return self._normalized(_encodable(text)).strip()

    def tokens(self, text: str) -> list[Token]:
        """Return the text's own tokens, without the special ones that go around it."""
        return self._tokens(_encodable(text))

    def parts(self, text: str) -> tuple[list[int], list[int], list[int]]:
        """Return the special ids before the text, its own ids, and the special ids after it."""
        return self._parts(_encodable(text))

    def encode(self, text: str, framed: bool = True) -> list[int]:
        opening, ids, closing = self.parts(text)
        return [*opening, *ids, *closing] if framed else ids

    def encode_after(self, earlier: str, text: str) -> list[int]:
        """Return the ids that `text` adds after `earlier`. Alone, it might lose or gain a first space."""
        before, whole = self.encode(earlier, framed=False), self.encode(earlier + text, framed=False)
        return whole[len(before) :] if whole[: len(before)] == before else self.encode(text, framed=False)

    def split(self, text: str) -> list[str]:
        return [self.piece(token.id) for token in self.tokens(text)]

    # Ids to text.

    def decode(self, ids: Iterable[int]) -> str:
        """Return the text on one line. Of the special tokens only `<unk>` shows: `3<unk>4` is not `34`."""
        return _one_line(self._text_of(ids)).strip()

    def decode_after(self, earlier: Sequence[int], ids: Sequence[int]) -> str:
        """Return the text that `ids` add after `earlier`, on one line. A new word has its space."""
        return _one_line(self._added(earlier, ids)).rstrip()

    def _added(self, earlier: Sequence[int], ids: Sequence[int]) -> str:
        whole, before = self._text_of([*earlier, *ids]), self._text_of(earlier)
        return whole[len(before) :] if whole.startswith(before) else self._text_of(ids)

    def _text_of(self, ids: Iterable[int]) -> str:
        hidden = self.special_ids - {self.unknown_id}
        return self._joined([i for i in ids if i in self.pieces and i not in hidden])

    # How tokens are shown.

    def piece(self, token_id: int) -> str:
        """Return the vocabulary's entry, with `▁` for a space."""
        return self.pieces.get(token_id, f"#{token_id}")

    @cached_property
    def marks_spaces(self) -> bool:
        """Whether a word's token holds the space before it, which WordPiece's do not."""
        return any(self.piece(token_id).startswith(SPACE) for token_id in self.pieces)

    def spelling(self, token_id: int) -> str:
        """Return an entry as it is shown alone, where `cat` and `␣cat` must look different."""
        return self.piece(token_id).replace(SPACE, "␣")

    def labels(self, ids: Sequence[int]) -> list[str]:
        """Return a label for each token of a sentence. One character's bytes become `𠮷 1/4`, `𠮷 2/4`, …"""
        return labels.in_sentence([self.bytes_of(token_id) for token_id in ids])

    def text_labels(self, text: str, framed: bool = True) -> list[str]:
        """Return the labels of `encode(text)`, which keep what was misread in view: `~ <unk>`, `102 (²)`."""
        text = _encodable(text)
        tokens = self._tokens(text)
        shown = self.labels([token.id for token in tokens])
        for n, misread in self._misread_tokens(text, tokens).items() if tokens else ():
            if tokens[n].id == self.unknown_id:
                shown[n] = f"{labels.printable(tokens[n].typed(text))} {shown[n]}".lstrip()
            else:
                shown[n] += f" ({labels.printable(''.join(typed for typed, _ in misread))})"
        opening, _, closing = self._parts(text)
        return [*self.labels(opening), *shown, *self.labels(closing)] if framed else shown

    def is_rare(self, token_id: int) -> bool:
        """Return whether the token is the unknown one, or raw bytes instead of a character."""
        return token_id == self.unknown_id or labels.BYTE_PIECE.search(self.piece(token_id)) is not None

    # What the model cannot read.

    def unreadable(self, text: str) -> list[Misreading]:
        """Returns, once each, the characters that become the unknown token, are dropped or change meaning."""
        found = [Misreading("\ufffd", "")] if text != _encodable(text) else []
        text = _encodable(text)
        found += chain.from_iterable(self._misread_tokens(text, self._tokens(text)).values())
        return [misread for misread in dict.fromkeys(found) if misread.typed]

    def _misread_tokens(self, text: str, tokens: list[Token]) -> dict[int, list[Misreading]]:
        """Return the misreadings by token index. A dropped character goes with the next token, if any."""
        found: dict[int, list[Misreading]] = {}
        ends = [token.end for token in tokens]
        for start, character in characters(text):
            if misread := self._read_alone(character):
                n = min(bisect_right(ends, start), len(tokens) - 1)
                token_id = tokens[n].id if tokens else -1
                # One that is unknown alone may still be part of a longer piece, or of a blank.
                if misread.read_as is not None or token_id == self.unknown_id:
                    found.setdefault(n, []).append(misread)
        for n, token in enumerate(tokens):
            if token.id == self.unknown_id and all(read_as is not None for _, read_as in found.get(n, ())):
                found[n] = [Misreading(token.typed(text), None)]  # WordPiece may give up on a whole word
        return dict(sorted(found.items()))

    def _misreading(self, character: str) -> Misreading | None:
        ids = self.encode(character, framed=False)
        if self.unknown_id in ids:
            return Misreading(character, None)
        read_as = self.decode(ids)
        if is_visible(character) and (not read_as or loses_meaning(character, read_as)):
            return Misreading(character, read_as)
        return None

    def foreign_letters(self, text: str) -> list[str]:
        """Return the text's letters from scripts that the vocabulary hardly has."""
        text = text if self.blank_id is None else text.replace(self.pieces[self.blank_id], " ")
        letters = "".join(unicodedata.normalize("NFKC", character) for _, character in characters(text))
        foreign = set(filter(self._is_foreign, set(letters)))
        return [letter for letter in letters if letter in foreign]

    def _is_foreign(self, letter: str) -> bool:
        script = script_of(letter)
        return (
            bool(script)
            and script not in self._scripts
            and any(map(self.is_rare, self.encode(letter, False)))
        )

    @cached_property
    def _scripts(self) -> set[str]:
        counts = Counter(script_of(piece[-1]) for piece in map(self.piece, self.pieces) if piece)
        return {script for script, count in counts.items() if count >= PIECES_TO_KNOW_A_SCRIPT}


def any_of(texts: Iterable[str]) -> str:
    """Return a pattern that matches the longest of these texts. With none, it matches nothing."""
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"


def _encodable(text: str) -> str:
    """Return the text without lone surrogates, which stand for bytes that were not text."""
    return text.encode(errors="ignore").decode()


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
