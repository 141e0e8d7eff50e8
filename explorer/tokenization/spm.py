"""Marian's tokenizer: SentencePiece splits the text, and a vocabulary of its own numbers the pieces."""

import re
from collections.abc import Iterable

from sentencepiece import SentencePieceProcessor

from explorer.tokenization.tokenizer import SPACE, Token, Tokenizer


class SentencePieceTokenizer(Tokenizer):
    def __init__(
        self,
        spm: SentencePieceProcessor,
        ids: dict[str, int],
        special: Iterable[str],
        whole: str | None = None,
    ) -> None:
        """`whole` is a pattern for tokens that SentencePiece must not split, such as `>>fr<<`."""
        super().__init__(
            ids,
            special_ids=(ids[piece] for piece in special if piece in ids),
            unknown_id=ids["<unk>"],
            opening=[],
            closing=[ids["</s>"]],
        )
        self.spm = spm
        self.whole = re.compile(f"({whole})", re.DOTALL) if whole else None

    def _tokens(self, text: str) -> list[Token]:
        tokens, at = [], 0
        for n, chunk in enumerate(self._chunks(text)):
            if n % 2:
                tokens.append(Token(self._id_of(chunk), at, at + len(chunk)))
            else:
                split = self.spm.encode(chunk, out_type="offset_mapping")
                for piece, (start, end) in zip(split["pieces"], split["offsets"], strict=True):
                    tokens.append(Token(self._id_of(piece), at + start, at + end))
            at += len(chunk)
        return tokens

    def _ids(self, text: str) -> list[int]:
        chunks = enumerate(self._chunks(text))
        pieces = [
            one for n, chunk in chunks for one in ([chunk] if n % 2 else self.spm.encode(chunk, out_type=str))
        ]
        return list(map(self._id_of, pieces))

    def _chunks(self, text: str) -> list[str]:
        """Text to split, and tokens to keep whole, by turns."""
        return self.whole.split(text) if self.whole else [text]

    def _id_of(self, piece: str) -> int:
        token_id = self.ids.get(piece)
        # A run of unknown characters comes back as it was typed, and so may spell a special token.
        return self.ids["<unk>"] if token_id is None or token_id in self.special_ids else token_id

    def _normalized(self, text: str) -> str:
        return self.spm.normalize(text).replace(SPACE, " ")

    def _joined(self, ids: list[int]) -> str:
        return b"".join(map(self.bytes_of, ids)).decode(errors="ignore")
