"""Text to token ids and back. A typed `</s>` is ordinary text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby

from sentencepiece import SentencePieceProcessor

SPACE = "▁"
BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")
PIECES_TO_KNOW_A_SCRIPT = 25


class Tokenizer:
    def __init__(
        self,
        spm: SentencePieceProcessor,
        ids: dict[str, int],
        special: Iterable[str],
        whole: str | None = None,
    ) -> None:
        """`whole` is a pattern for tokens that SentencePiece must not split, such as `>>fr<<`."""
        self.spm = spm
        self.ids = ids
        self.pieces = {token_id: piece for piece, token_id in ids.items()}
        self.unknown_id = ids["<unk>"]
        self.end_id = ids["</s>"]
        self.special_ids = {ids[piece] for piece in special if piece in ids}
        self.whole = re.compile(f"({whole})", re.DOTALL) if whole else None

    def split(self, text: str) -> list[str]:
        text = text.encode(errors="ignore").decode()  # drops lone surrogates
        chunks = self.whole.split(text) if self.whole else [text]
        return [
            piece
            for n, chunk in enumerate(chunks)
            for piece in ([chunk] if n % 2 else self.spm.encode(chunk, out_type=str))
        ]

    def encode(self, text: str) -> list[int]:
        """The ids, with the end token last."""
        return [self.ids.get(piece, self.unknown_id) for piece in self.split(text)] + [self.end_id]

    def decode(self, ids: Iterable[int]) -> str:
        pieces = [self.pieces[i] for i in ids if i in self.pieces and i not in self.special_ids]
        text = "".join(
            _as_bytes(run).decode(errors="ignore") if are_bytes else "".join(run)
            for are_bytes, run in groupby(pieces, _is_byte)
        )
        return " ".join(text.replace(SPACE, " ").splitlines()).strip()

    def piece(self, token_id: int) -> str:
        """T5 has more logits than tokens; those go by their number."""
        return self.pieces.get(token_id, f"#{token_id}")

    def labels(self, ids: Sequence[int]) -> list[str]:
        """How a sentence's tokens are shown. One character's bytes become `𠮷 1/4`, `𠮷 2/4`, …"""
        labels = []
        for are_bytes, run in groupby(map(self.piece, ids), _is_byte):
            if not are_bytes:
                labels += [piece.removeprefix(SPACE) or "␣" for piece in run]
                continue
            for character in _as_bytes(run).decode(errors="surrogateescape"):
                data = character.encode(errors="surrogateescape")
                if character.isprintable():
                    labels += [
                        f"{character} {n + 1}/{len(data)}" if len(data) > 1 else character
                        for n in range(len(data))
                    ]
                else:
                    labels += [f"<0x{byte:02X}>" for byte in data]
        return labels

    def spelling(self, token_id: int) -> str:
        """How a vocabulary entry is shown alone, where `cat` and `␣cat` must look different."""
        return self.piece(token_id).replace(SPACE, "␣")

    def is_rare(self, token_id: int) -> bool:
        return token_id == self.unknown_id or _is_byte(self.piece(token_id))

    def foreign_letters(self, text: str) -> list[str]:
        """The letters of scripts that the vocabulary hardly has."""
        return [
            letter
            for letter in unicodedata.normalize("NFKC", text)
            if (script := _script(letter))
            and script not in self._scripts
            and any(map(self.is_rare, self.encode(letter)))
        ]

    @cached_property
    def _scripts(self) -> set[str]:
        counts = Counter(_script(piece[-1]) for piece in self.ids if piece)
        return {script for script, count in counts.items() if count >= PIECES_TO_KNOW_A_SCRIPT}


def _script(character: str) -> str:
    is_letter = character.isalpha() and unicodedata.category(character) != "Lm"
    return unicodedata.name(character, "?").split()[0] if is_letter else ""


def _is_byte(piece: str) -> bool:
    return BYTE_PIECE.fullmatch(piece) is not None


def _as_bytes(pieces: Iterable[str]) -> bytes:
    return bytes(int(piece[3:5], 16) for piece in pieces)
