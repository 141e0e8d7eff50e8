"""Rotary positions: a pair of values as an arrow, before and after it is turned."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

from explorer.figures.base.drawing import Drawing, Words
from explorer.figures.base.style import GREY, INK, QUERY, Display, number, text_width, tint


class Pair(NamedTuple):
    caption: str
    before: complex
    after: complex
    angle: float  # in radians; it may be many whole turns
    turned: str  # the same, in words


def dials(display: Display, pairs: Sequence[Pair], words: Words) -> Drawing:
    """Return a dial for each pair. Its radius is the pair's length, which turning does not change."""
    pitch = display.width / 3
    radius, size = pitch / 2 - (8 if display.narrow else 20), 12 if display.narrow else 17
    drawing = Drawing(display.width, 2 * radius + 9.5 * size)
    for n, pair in enumerate(pairs):
        centre = complex(display.width / 2 + pitch * (n - (len(pairs) - 1) / 2), radius + 2.4 * size)
        fitting = min(size, (pitch - 6) / max(text_width(one.caption, 1) for one in pairs))
        drawing.text(centre.real, size, pair.caption, fitting, INK, bold=True)
        _dial(drawing, centre, radius, pair)
        lines = (
            (f"↺ {pair.turned}", INK),
            (f"{words['before']} ({number(pair.before.real)}, {number(pair.before.imag)})", GREY),
            (f"{words['after']} ({number(pair.after.real)}, {number(pair.after.imag)})", QUERY),
        )
        for line, (text, colour) in enumerate(lines):
            y = centre.imag + radius + size * (1.6 + 1.7 * line)
            drawing.text(
                centre.real, y, text, size * (1.15 if line == 0 else 0.92), colour, bold=colour != GREY
            )
    return drawing


def _dial(drawing: Drawing, centre: complex, radius: float, pair: Pair) -> None:
    def at(length: float, angle: float) -> tuple[float, float]:
        point = centre + cmath.rect(length, angle).conjugate()  # on the page, y runs down
        return point.real, point.imag

    def curve(points: Sequence[tuple[float, float]]) -> str:
        return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)

    drawing.line(curve([at(radius, math.tau * n / 72) for n in range(73)]), tint(GREY, 0.5), 1.5)
    for angle in (0, math.pi / 2):
        drawing.line(curve([at(radius, angle), at(-radius, angle)]), tint(GREY, 0.3), 1)
    if not pair.before:
        return
    start = cmath.phase(pair.before)
    arc = [at(0.55 * radius, start + pair.angle % math.tau * n / 60) for n in range(61)]  # less whole turns
    drawing.line(curve(arc), QUERY, 3, 0.5)
    drawing.arrow(at(0, 0), at(radius, start), dashed=True)
    drawing.arrow(at(0, 0), at(radius, cmath.phase(pair.after)), colour=QUERY, thickness=4)
