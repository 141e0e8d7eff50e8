"""A query and a key at each step of their normalisation, as small bar charts."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.figures.base.drawing import Drawing
from explorer.figures.base.style import GREY, INK, Display, tint

ROW = 122  # the height of one step
BARS = 84  # the part of it that the bars may fill


class Step(NamedTuple):
    values: Sequence[float]  # those that are drawn
    caption: str


class Column(NamedTuple):
    title: str
    colour: str
    steps: Sequence[Step]
    links: Sequence[str]  # for each bar
    marked: int | None


def shown_bars(display: Display) -> int:
    return 8 if display.narrow else 16


def norm_steps(display: Display, names: Sequence[str], columns: Sequence[Column]) -> Drawing:
    """Return a row of bars for each named step, all on one scale, so that a change of size shows."""
    size, gap = (14, 14) if display.narrow else (17, 36)
    drawing = Drawing(display.width, 34 + ROW * len(names) + 12)
    width = (display.width - gap) / len(columns) - 2
    tallest = max(abs(value) for column in columns for step in column.steps for value in step.values) or 1
    for row, name in enumerate(names):
        drawing.text(display.width / 2, 42 + ROW * row, name, size, INK, bold=True)
    for n, column in enumerate(columns):
        left = 2 + n * (width + gap)
        drawing.text(left + width / 2, 12, column.title, size + 2, column.colour, bold=True)
        for row, step in enumerate(column.steps):
            top = 54 + ROW * row
            _bars(drawing, left, top, width, [value / tallest for value in step.values], column)
            drawing.text(left + width / 2, top + BARS + 6, step.caption, size - 1, column.colour)
    return drawing


def _bars(
    drawing: Drawing, left: float, top: float, width: float, heights: Sequence[float], column: Column
) -> None:
    pitch, reach = width / len(heights), BARS / 2 - 4
    zero = top + reach
    drawing.line(f"M{left:.1f} {zero:.1f}h{width:.1f}", tint(GREY, 0.6), 1)
    for n, height in enumerate(heights):
        x, outline = left + n * pitch, INK * (n == column.marked)
        with drawing.group(column.links[n]):
            drawing.box(x, top - 2, pitch, 2 * reach + 4, GREY, 0.001, outline, radius=3)  # takes the click
            y = zero - reach * max(height, 0)
            drawing.box(x + 2, y, pitch - 4, reach * abs(height), column.colour, 0.9, radius=0)
