"""Several query heads that use one head's keys and values."""

from collections.abc import Sequence

from explorer.arrays import Matrix
from explorer.figures.base.drawing import Chip, Drawing, Words
from explorer.figures.base.style import GREY, INK, KEY, QUERY, VALUE, Display, text_width

CELLS = 6  # the values drawn of each vector


def most_heads(display: Display) -> int:
    return 9 if display.narrow else 16


def shared_heads(
    display: Display, heads: Sequence[Chip], queries: Matrix, keys: Matrix, values: Matrix, words: Words
) -> Drawing:
    """Return one token's vectors: each head's query above, and each group's key and value below."""
    drawing, size = Drawing(display.width, 340), 15 if display.narrow else 19
    pitch, group_pitch = display.width / len(heads), display.width / len(keys)
    width = min(150, group_pitch - 24)
    drawing.text(
        display.width / 2,
        14,
        words["queries"],
        min(size, display.width / text_width(words["queries"], 1)),
        QUERY,
        bold=True,
    )
    drawing.text(display.width / 2, 326, words["shared"], size, KEY, bold=True)

    def strip(x: float, y: float, width: float, vectors: Matrix, n: int, colour: str) -> None:
        cells = vectors[n, :CELLS].tolist()
        drawing.vector(x, y, width, 26, cells, max(map(abs, cells)), colour)

    for n, chip in enumerate(heads):
        group, left = n * len(keys) // len(heads), pitch * n + 3
        drawing.chip(left, 36, chip, size, pitch - 6, 32)
        strip(left, 74, pitch - 6, queries, n, QUERY)
        start, end = pitch * (n + 0.5), group_pitch * (group + 0.5)
        colour, thickness = (INK, 4) if chip.marked else (GREY, 2)
        drawing.line(f"M{start:.1f} 104C{start:.1f} 165 {end:.1f} 150 {end:.1f} 208", colour, thickness)
        if chip.marked:
            drawing.box(end - width / 2 - 8, 208, width + 16, 92, KEY, 0, INK, 2.5)
    for group in range(len(keys)):
        left = group_pitch * (group + 0.5) - width / 2
        drawing.box(left - 8, 208, width + 16, 92, KEY, 0.08)
        for y, letter, vectors, colour in ((222, "K", keys, KEY), (260, "V", values, VALUE)):
            drawing.text(left + 7, y + 13, letter, size, colour, bold=True)
            strip(left + 20, y, width - 20, vectors, group, colour)
    return drawing
