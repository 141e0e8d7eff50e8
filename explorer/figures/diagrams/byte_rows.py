"""Byte-level tokens: characters become bytes, and runs of bytes become tokens."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from explorer.figures.base.drawing import Chip, Drawing, Words
from explorer.figures.base.style import GREY, INK, Display

LINE = 128
HEIGHTS = {"characters": 16, "bytes": 47, "tokens": 82, "ids": 112}  # within a line
LABELS = 92  # their width, where there is room for them


def byte_rows(display: Display, tokens: Sequence[Chip], data: Sequence[bytes], words: Words) -> Drawing:
    """Return rows of characters, bytes and tokens. `data` holds each token's bytes."""
    left, cell = (2, 24) if display.narrow else (LABELS, 26)
    text, across = b"".join(data), int((display.width - left) // cell)
    token_starts = list(accumulate(map(len, data), initial=0))
    characters = text.decode(errors="surrogateescape")
    sizes = [len(character.encode(errors="surrogateescape")) for character in characters]
    character_starts = list(accumulate(sizes, initial=0))

    # A line ends where both a character and a token do.
    line_starts, ends = [0], sorted(set(token_starts) & set(character_starts))
    for before, end in pairwise(ends):
        if end - line_starts[-1] > across and before > line_starts[-1]:
            line_starts.append(before)
    longest = max(b - a for a, b in zip(line_starts, [*line_starts[1:], len(text)], strict=True))
    width = min(2 * cell, (display.width - left - 2) / longest)

    def corner(byte: int) -> tuple[float, float]:
        line = sum(start <= byte for start in line_starts) - 1
        return left + width * (byte - line_starts[line]), LINE * line

    drawing = Drawing(display.width, LINE * len(line_starts), scrolls=True)
    for name, height in () if display.narrow else HEIGHTS.items():
        drawing.text(2, height, words[name], 15, GREY, "start", bold=True)
    for character, start, size in zip(characters, character_starts, sizes, strict=False):
        x, y = corner(start)
        drawing.text(
            x + width * size / 2, y + HEIGHTS["characters"], "␣" if character == " " else character, 22, INK
        )
        drawing.box(x + 1, y + 34, width * size - 2, 26, GREY, 0.14, radius=4)
    for n, byte in enumerate(text):
        x, y = corner(n)
        drawing.text(x + width / 2, y + HEIGHTS["bytes"], f"{byte:02X}", min(17, 0.56 * width), INK)
    for chip, start, own in zip(tokens, token_starts, data, strict=False):
        x, y = corner(start)
        drawing.chip(x + 1, y + 65, chip._replace(below=""), 20, width * len(own) - 2)
        small = min(15, 1.7 * width * len(own) / len(chip.below))
        drawing.text(x + width * len(own) / 2, y + HEIGHTS["ids"], chip.below, small, GREY)
    return drawing
