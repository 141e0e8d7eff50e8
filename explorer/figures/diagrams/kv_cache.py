"""How a decoder's attention grows: the first rows are computed together, and then one for each new token."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from explorer.arrays import Matrix
from explorer.figures.base.drawing import Chip, Drawing, Words
from explorer.figures.base.style import DECODER, GREY, INK, KEY, OUTPUT, VALUE, Display

MOST_ROWS = 9
CELLS = 8  # the values drawn of each key and value
TOP = 34


class Rows(NamedTuple):
    tokens: Sequence[Chip]
    keys: Matrix
    values: Matrix
    weights: Matrix  # these tokens by these tokens, with NaN where the mask hides a key
    first_new: int


def kept_and_new(display: Display, rows: Rows, words: Words) -> Drawing:
    count, narrow = len(rows.tokens), display.narrow
    pitch = min(52, 330 / count)
    drawing = Drawing(display.width, TOP + pitch * count + 8)
    chip_x, chip_width, strip, gap = (26, 66, 48, 6) if narrow else (112, 104, 88, 12)
    key_x = chip_x + chip_width + gap
    value_x, weights_x = key_x + strip + gap, key_x + 2 * (strip + gap)
    cell = min(pitch, (display.width - weights_x - 6) / count)
    size = 14 if narrow else 17
    drawing.text(key_x + strip / 2, 14, words["keys"], size, KEY, bold=True)
    drawing.text(value_x + strip / 2, 14, words["values"], size, VALUE, bold=True)
    drawing.text(weights_x, 14, words["weights"], size, DECODER, "start", bold=True)

    spans = (words["kept"], GREY, 0, rows.first_new), (words["new"], OUTPUT, rows.first_new, count)
    for caption, colour, start, end in (span for span in spans if span[2] < span[3]):
        top, height = TOP + pitch * start, pitch * (end - start)
        drawing.box(1, top + 1, display.width - 2, height - 2, colour, 0.1, colour * (end == count), 2)
        if not narrow:
            drawing.text(10, top + height / 2, caption, size, colour, "start", bold=True)
        elif height > 16 * len(caption) * (0.5 if caption.isascii() else 1):
            drawing.text(13, top + height / 2, caption, 13, colour, bold=True, turned=True)

    for n, chip in enumerate(rows.tokens):
        y, height = TOP + pitch * n + 6, pitch - 12
        drawing.chip(chip_x, y, chip, min(20, 0.7 * height), chip_width, height)
        for left, vectors, colour in ((key_x, rows.keys, KEY), (value_x, rows.values, VALUE)):
            cells = vectors[n, :CELLS].tolist()
            drawing.vector(left, y + 2, strip, height - 4, cells, max(map(abs, cells)), colour)
        for column, weight in enumerate(rows.weights[n].tolist()):
            if not math.isnan(weight):
                x = weights_x + cell * column
                drawing.box(x, y, cell - 2, height, DECODER, 0.06 + 0.94 * weight, radius=2)
                if cell >= 36:
                    ink = "#ffffff" if weight > 0.7 else INK
                    drawing.text(x + cell / 2 - 1, y + height / 2, f"{weight:.2f}", 14, ink)
    return drawing
