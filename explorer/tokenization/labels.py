"""Tokens' bytes as labels. A token may hold several characters, or only a part of one."""

import re
from collections.abc import Sequence
from itertools import groupby

BYTE_PIECE = re.compile(r"<0x([0-9A-F]{2})>")


def in_sentence(tokens: Sequence[bytes]) -> list[str]:
    """Return each token's label. A character that spans tokens shows in each, as `猫 1/2` and `猫 2/2`."""
    labels = [""] * len(tokens)
    owners = iter([n for n, token in enumerate(tokens) for _ in token])  # the token of each byte
    for character in b"".join(tokens).decode(errors="surrogateescape"):
        data = [(next(owners), byte) for byte in character.encode(errors="surrogateescape")]
        shares = [(n, bytes(byte for _, byte in run)) for n, run in groupby(data, lambda pair: pair[0])]
        for number, (n, share) in enumerate(shares, 1):
            if not character.isprintable():
                labels[n] += _in_hexadecimal(share)
            elif len(shares) > 1:
                labels[n] = f"{labels[n].rstrip()} {character} {number}/{len(shares)} "
            else:
                labels[n] += character
    return [label.strip(" ") or "␣" * max(len(label), 1) for label in labels]


def printable(text: str) -> str:
    """Return the text with `↵` for a line break, and bytes such as `<0x09>` for all else with no glyph."""
    return "".join(
        c if c.isprintable() else _in_hexadecimal(c.encode(errors="surrogateescape")) for c in text
    )


def _in_hexadecimal(data: bytes) -> str:
    return "".join("↵" if byte == ord("\n") else f"<0x{byte:02X}>" for byte in data)
