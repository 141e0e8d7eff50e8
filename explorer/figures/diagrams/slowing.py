"""Scaled rotary positions: how many tokens each pair needs for one whole turn."""

import math
from collections.abc import Sequence

from explorer.figures.base.drawing import Drawing, Words
from explorer.figures.base.style import GREY, INK, QUERY, SUPERSCRIPTS, Display, tint

TOP, BOTTOM = 84, 340


def turn_lengths(
    display: Display,
    plain: Sequence[float],
    slowed: Sequence[float],
    original_length: int,
    links: Sequence[str],
    marked: int | None,
    words: Words,
) -> Drawing:
    """Return a bar for each pair, on a logarithmic axis. Its coloured top is what the slowing adds."""
    drawing, size = Drawing(display.width, BOTTOM + 54), 14 if display.narrow else 17
    left, right = 2.9 * size, display.width - 6
    decades = math.ceil(math.log10(max(*plain, *slowed, original_length)))
    pitch = (right - left) / len(plain)

    def y_of(tokens: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * math.log10(tokens) / decades

    drawing.text(display.width / 2, 12, words["tokens"], size, INK, bold=True)
    for line, (name, colour) in enumerate((("plain", GREY), ("added", QUERY))):
        drawing.box(left, 30 + 22 * line, 14, 14, colour, 0.9 if colour == QUERY else 0.5, radius=2)
        drawing.text(left + 20, 37 + 22 * line, words[name], size - 1, INK, "start")
    for decade in range(decades + 1):
        y = y_of(10**decade)
        label = f"10{str(decade).translate(SUPERSCRIPTS)}" if decade > 2 else str(10**decade)
        drawing.line(f"M{left:.1f} {y:.1f}H{right}", tint(GREY, 0.25), 1)
        drawing.text(left - 6, y, label, size - 1, GREY, "end")
    for n, (before, after) in enumerate(zip(plain, slowed, strict=True)):
        x, width = left + (n + 0.12) * pitch, 0.76 * pitch
        with drawing.group(links[n]):
            drawing.box(
                left + n * pitch, TOP, pitch, BOTTOM - TOP, GREY, 0.001, INK * (n == marked), radius=2
            )
            drawing.box(x, y_of(before), width, BOTTOM - y_of(before), GREY, 0.5, radius=0)
            drawing.box(x, y_of(after), width, y_of(before) - y_of(after), QUERY, 0.9, radius=0)
    y = y_of(original_length)
    drawing.line(f"M{left:.1f} {y:.1f}H{right}", INK, 1.5, dashed=True)
    drawing.text(left + 4, y - 0.8 * size, words["original"], size - 1, INK, "start")
    for n in sorted({0, len(plain) // 2 - 1, len(plain) - 1}):
        drawing.text(min(left + (n + 0.5) * pitch, right - 5), BOTTOM + 14, str(n + 1), size - 1, GREY)
    drawing.text((left + right) / 2, BOTTOM + 38, words["pairs"], size, INK)
    return drawing
