"""Tokens of different sizes become one size: each one's numbers, before and after normalisation."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.figures.base.drawing import Chip, Drawing, Words
from explorer.figures.base.style import GREY, INK, OUTPUT, Display, tint


class Numbers(NamedTuple):
    """One token's vector, in brief."""

    sample: Sequence[float]
    mean: float
    spread: float
    caption: str
    key: str


class TokenRow(NamedTuple):
    token: Chip
    before: Numbers
    after: Numbers


def one_size(display: Display, rows: Sequence[TokenRow], words: Words) -> Drawing:
    """Return two columns on one scale, in which a band reaches one spread to each side of the mean."""
    narrow = display.narrow
    drawing = Drawing(370, 356) if narrow else Drawing(1000, 456)
    labels, gap, top, size = (58, 16, 46, 14) if narrow else (130, 70, 62, 16)
    width, bottom = (drawing.width - labels - gap) / 2, drawing.height - (42 if narrow else 50)
    pitch, band = (bottom - top) / max(len(rows), 3), 20 if narrow else 28
    every = [one for row in rows for one in (row.before, row.after)]
    reach = 1.06 * max(1.2, *(abs(x) for one in every for x in (*one.sample, abs(one.mean) + one.spread)))
    unit = width / 2 / reach

    for side, (name, colour) in enumerate((("before", rows[0].token.colour), ("after", OUTPUT))):
        zero = labels + side * (width + gap) + width / 2
        drawing.text(zero, 12, words[name], 15 if narrow else 22, colour, bold=True)
        drawing.text(zero, 32 if narrow else 40, words[f"{name}_is"], size - narrow, GREY)
        for tick in (-1, 0, 1) if unit > 16 else (0,):
            drawing.text(zero + tick * unit, bottom + 8, str(tick).replace("-", "−"), size, GREY)
        for n, row in enumerate(rows):
            numbers, y = row.after if side else row.before, top + n * pitch + 4
            for x in (zero - unit, zero, zero + unit):
                drawing.line(f"M{x:.1f} {y - 5:.1f}v{band + 10}", tint(GREY, 0.7), 1)
            _band(drawing, numbers, zero, y, unit, band, colour)
            drawing.text(zero, y + band + size, numbers.caption, size, INK)

    for n, row in enumerate(rows):
        y = top + n * pitch + 4 + band / 2
        drawing.chip(2, y - 17, row.token, 16 if narrow else 22, labels - (6 if narrow else 20), 34)
        drawing.arrow((labels + width + 0.15 * gap, y), (labels + width + 0.85 * gap, y), thickness=2)
    drawing.text(drawing.width / 2, drawing.height - 10, words["key"], size - narrow, GREY)
    return drawing


def _band(
    drawing: Drawing, numbers: Numbers, zero: float, y: float, unit: float, height: float, colour: str
) -> None:
    middle = zero + numbers.mean * unit
    with drawing.group(key=numbers.key):
        drawing.box(
            middle - numbers.spread * unit, y, 2 * numbers.spread * unit, height, colour, 0.3, radius=4
        )
        dots = "".join(f"M{zero + value * unit:.1f} {y + height / 2:.1f}h0" for value in numbers.sample)
        drawing.path(dots, stroke=colour, stroke_width=height / 4.5, stroke_linecap="round")
        drawing.line(f"M{middle:.1f} {y:.1f}v{height}", colour, 3)
