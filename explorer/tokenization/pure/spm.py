"""SentencePiece in pure Python, for a vocabulary that puts no space before a text's first word."""

from collections.abc import Iterable, Mapping

from explorer.tokenization.pure.bpe import byte_pieces, merged
from explorer.tokenization.pure.rules import Rules
from explorer.tokenization.spm import MarianTokenizer, Piece
from explorer.tokenization.tokenizer import SPACE


class PureSentencePieceTokenizer(MarianTokenizer):
    def __init__(
        self,
        rules: Rules,
        ranks: Mapping[str, int | None],
        ids: dict[str, int],
        special: Iterable[str],
        whole: str | None = None,
    ) -> None:
        """`ranks` gives the order in which pieces are formed, and None for one that no merge may form."""
        super().__init__(ids, special, whole)
        self.rules, self.ranks = rules, ranks

    def _normalized(self, text: str) -> str:
        return self._aligned(text)[0].replace(SPACE, " ")

    def _split(self, text: str) -> list[Piece]:
        normal, places = self._aligned(text)
        pieces, at = list[Piece](), 0
        for piece in merged(normal, lambda left, right: self.ranks.get(left + right)):
            start, end = places[at], places[at + len(piece)]
            at += len(piece)
            if piece in self.ids:
                pieces.append(Piece(piece, start, end))
            elif "<0x00>" in self.ids:  # the last byte takes the character's place
                *first, last = byte_pieces(piece)
                pieces += [*(Piece(byte, start, start) for byte in first), Piece(last, start, end)]
            elif pieces and pieces[-1].text == "<unk>":
                pieces[-1] = pieces[-1]._replace(end=end)
            else:
                pieces.append(Piece("<unk>", start, end))
        return pieces

    def _aligned(self, text: str) -> tuple[str, list[int]]:
        """Return the normalised text, and the typed place of each of its characters and of its end."""
        normal, places, at, follows_space = "", list[int](), 0, True
        while at < len(text):
            end, written = max(self.rules(text, at), default=(at + 1, text[at]))
            if written := written.lstrip(" ") if follows_space else written:
                normal += written.replace(" ", SPACE)
                places += [at] * len(written)
                follows_space = written.endswith(" ")
            at = end
        return normal.rstrip(SPACE), [*places, at]
