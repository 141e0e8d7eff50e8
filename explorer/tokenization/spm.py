"""Marian's tokenizer: SentencePiece splits the text, and a vocabulary of its own numbers the pieces."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from explorer.tokenization.tokenizer import SPACE, Token, Tokenizer

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor


class Piece(NamedTuple):
    text: str
    start: int  # where it stands in the text as typed
    end: int


class MarianTokenizer(Tokenizer):
    """The numbering of pieces. A subclass finds them: by the library here, or in `pure/spm.py`."""

    def __init__(self, ids: dict[str, int], special: Iterable[str], whole: str | None = None) -> None:
        """`whole` is a pattern for tokens that SentencePiece must not split, such as `>>fr<<`."""
        super().__init__(
            ids,
            special_ids=(ids[piece] for piece in special if piece in ids),
            unknown_id=ids["<unk>"],
            opening=[],
            closing=[ids["</s>"]],
        )
        self.whole = whole

    @abstractmethod
    def _split(self, text: str) -> list[Piece]: ...

    def _tokens(self, text: str) -> list[Token]:
        tokens, at = list[Token](), 0
        for n, chunk in enumerate(self._chunks(text)):
            pieces = [Piece(chunk, 0, len(chunk))] if n % 2 else self._split(chunk)
            tokens += (Token(self._id_of(piece), at + start, at + end) for piece, start, end in pieces)
            at += len(chunk)
        return tokens

    def _chunks(self, text: str) -> list[str]:
        """Return text to split, and tokens to keep whole, by turns."""
        return re.split(f"({self.whole})", text, flags=re.DOTALL) if self.whole else [text]

    def _id_of(self, piece: str) -> int:
        token_id = self.ids.get(piece)
        # A run of unknown characters comes back as it was typed, and so may spell a special token.
        return self.ids["<unk>"] if token_id is None or token_id in self.special_ids else token_id

    def _joined(self, ids: list[int]) -> str:
        return b"".join(map(self.bytes_of, ids)).decode(errors="ignore")


class SentencePieceTokenizer(MarianTokenizer):
    def __init__(
        self,
        spm: "SentencePieceProcessor",
        ids: dict[str, int],
        special: Iterable[str],
        whole: str | None = None,
    ) -> None:
        super().__init__(ids, special, whole)
        self.spm = spm

    def _split(self, text: str) -> list[Piece]:
        split = self.spm.encode(text, out_type="offset_mapping")
        return [Piece(piece, *span) for piece, span in zip(split["pieces"], split["offsets"], strict=True)]

    def _ids(self, text: str) -> list[int]:
        chunks = enumerate(self._chunks(text))
        pieces = [
            one for n, chunk in chunks for one in ([chunk] if n % 2 else self.spm.encode(chunk, out_type=str))
        ]
        return list(map(self._id_of, pieces))

    def _normalized(self, text: str) -> str:
        return self.spm.normalize(text).replace(SPACE, " ")
