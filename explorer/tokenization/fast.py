"""A tokenizer from a `tokenizer.json`, through the `tokenizers` library: BPE, WordPiece or unigram."""

import json
import unicodedata
from typing import TYPE_CHECKING, Any

from explorer.tokenization.labels import printable
from explorer.tokenization.tokenizer import SPACE, Token, Tokenizer

if TYPE_CHECKING:
    import tokenizers

UNTYPABLE = "\U0010fffd"  # a private-use character, which marks what no typed text should match

# Byte-level BPE writes each byte as one visible character: itself if it can, or else the next after 255.
_VISIBLE = [byte for byte in range(256) if chr(byte).isprintable() and chr(byte) != " "]
_HIDDEN = [byte for byte in range(256) if byte not in _VISIBLE]
BYTE_OF = {chr(byte): byte for byte in _VISIBLE} | {chr(256 + n): byte for n, byte in enumerate(_HIDDEN)}


class FastTokenizer(Tokenizer):
    def __init__(self, document: dict[str, Any], blank: str | None = None) -> None:
        """`document` is what `tokenizer.json` holds. It is altered, so that special tokens stay text."""
        import tokenizers  # late, because the browser lacks it

        added = document.setdefault("added_tokens", [])
        special = {token["content"] for token in added if token["special"]}
        unknown = _unknown_piece(document["model"])
        _keep_as_text(document, special - {blank})
        _start_at_first_space(document.get("normalizer") or {})
        self.library = tokenizers.Tokenizer.from_str(json.dumps(document))
        self.library.encode_special_tokens = True
        self.library.no_truncation()
        self.library.no_padding()

        ids = {piece.removeprefix(UNTYPABLE): i for piece, i in self.library.get_vocab().items()}
        self.added_ids = {ids[token["content"].removeprefix(UNTYPABLE)] for token in added}
        self.is_byte_level = '"ByteLevel"' in json.dumps(document.get("decoder"))
        opening, closing = _frame(self.library)
        super().__init__(
            ids,
            special_ids=(ids[piece] for piece in special),
            unknown_id=None if self.is_byte_level else ids.get(unknown),
            opening=opening,
            closing=closing,
            blank_id=ids[blank] if blank else None,
        )

    def _tokens(self, text: str) -> list[Token]:
        split = self.library.encode(text, add_special_tokens=False)
        return with_marks(text, [Token(n, *span) for n, span in zip(split.ids, split.offsets, strict=True)])

    def _ids(self, text: str) -> list[int]:
        return self.library.encode(text, add_special_tokens=False).ids

    def _normalized(self, text: str) -> str:
        normalizer = self.library.normalizer
        return normalizer.normalize_str(text).replace(SPACE, " ") if normalizer else text

    def _joined(self, ids: list[int]) -> str:
        if self.is_byte_level:
            return b"".join(map(self.bytes_of, ids)).decode(errors="ignore")
        return (
            self.library.decode(ids, skip_special_tokens=False).replace("\ufffd", "").replace(UNTYPABLE, "")
        )

    def bytes_of(self, token_id: int) -> bytes:
        if self.is_byte_level and token_id in self.pieces and token_id not in self.added_ids:
            return bytes(BYTE_OF[character] for character in self.pieces[token_id])
        return super().bytes_of(token_id)

    def piece(self, token_id: int) -> str:
        if not self.is_byte_level:
            return super().piece(token_id)
        return printable(self.bytes_of(token_id).decode(errors="surrogateescape")).replace(" ", SPACE)


def with_marks(text: str, tokens: list[Token]) -> list[Token]:
    """Return the tokens, each extended over any typed accents that were composed into its last letter."""
    extended = []
    for n, (token_id, start, end) in enumerate(tokens, 1):
        limit = tokens[n].start if n < len(tokens) else len(text)
        while end < limit and unicodedata.combining(unicodedata.normalize("NFKD", text[end])[0]):
            end += 1
        extended.append(Token(token_id, start, end))
    return extended


def _unknown_piece(model: dict[str, Any]) -> str:
    return model.get("unk_token") or "" if model.get("unk_id") is None else model["vocab"][model["unk_id"]][0]


def _keep_as_text(document: dict[str, Any], special: set[str]) -> None:
    for token in document["added_tokens"]:
        token["special"] = token["content"] in special  # the library looks for all the others in a text
    vocab = document["model"]["vocab"]
    if isinstance(vocab, list):  # a unigram model would still find them among its own pieces
        document["model"]["vocab"] = [[UNTYPABLE * (p in special) + p, score] for p, score in vocab]
        for token in document["added_tokens"]:
            token["content"] = UNTYPABLE * token["special"] + token["content"]


def _start_at_first_space(normalizer: dict[str, Any]) -> None:
    """Anchor each pattern for a run of spaces, which would be retried from every space: quadratic time."""
    for step in normalizer.get("normalizers", [normalizer]):
        if step.get("pattern", {}).get("Regex", "").startswith((" +(?=", " +$")):
            step["pattern"]["Regex"] = "(?<! )" + step["pattern"]["Regex"]


def _frame(library: "tokenizers.Tokenizer") -> tuple[list[int], list[int]]:
    """Return the special tokens that the library puts before a text, and after it."""
    framed = library.encode("a")
    own = [n for n, sequence in enumerate(framed.sequence_ids) if sequence is not None]
    return framed.ids[: own[0]], framed.ids[own[-1] + 1 :]
