"""One word at two positions: the same numbers, plus each position's own, give two different vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, Matrix
from explorer.figures.base.chart import Axis, Chart, Panel, literal
from explorer.figures.base.style import GREY, INK, Display, number, tint
from explorer.figures.charts.heatmaps import Scale, cells, tooltip, write

SYMBOLS = ("circle", "diamond")
MARKS = ("●", "◆")


class Sum(NamedTuple):
    title: str
    position: int
    colour: str
    numbers: Float[Array, "dimension term"]  # the terms that are added, and then their sum


class Curves(NamedTuple):
    """What is added in each of the shown dimensions, from position to position."""

    title: str
    positions: Float[Array, " sample"]
    values: Float[Array, "dimension sample"]


def two_places(
    display: Display, sums: Sequence[Sum], dimensions: Axis, terms: Sequence[str], curves: Curves | None
) -> Chart:
    """Return a table for each sum, whose rows continue the curves. On a phone the curves are above."""
    chart = Chart(display)
    beside, above = bool(curves and not display.narrow), bool(curves and display.narrow)
    left, gap = 0.34 * beside, 0.03
    width = (1 - left - gap) / 2
    largest = max(float(abs(one.numbers).max()) for one in sums)
    scale = Scale(sums[0].colour, "", 2.2 * largest or 1, signed=True)  # pale enough for dark writing
    for n, one in enumerate(sums):
        start = left + n * (width + gap)
        panel = chart.panel((start, min(1, start + width)), (0, 0.54 if above else 1))
        _table(panel, one, f"{MARKS[n]} {one.title}" if curves else one.title, dimensions, terms, scale)
    if curves:
        panel = chart.panel((0, 0.31) if beside else (0, 1), (0.56, 1) if above else (0, 1))
        _curves(panel, curves, sums, dimensions)
    return chart


def _table(panel: Panel, one: Sum, title: str, dimensions: Axis, terms: Sequence[str], scale: Scale) -> None:
    narrow, last = panel.chart.display.narrow, len(terms) - 1
    panel.add(
        "heatmap",
        z=cells(one.numbers),
        xgap=3 if narrow else 5,
        ygap=3 if narrow else 5,
        showscale=False,
        meta={"rows": list(dimensions.links)},
        **scale.settings(),
        **tooltip(dimensions, Axis(terms), scale._replace(name=one.title)),
    )
    rows = len(one.numbers)
    panel.x |= {"visible": False, "range": [-0.5, last + 0.5]}
    panel.y |= {"visible": False, "range": [rows - 0.5, -0.5 - (1.6 if narrow else 0.6)]}
    write(panel, _numbers(one.numbers), 14 if narrow else 17)
    headings = [(float(x), -0.9 if narrow else -0.72, literal(term), INK) for x, term in enumerate(terms)]
    write(panel, headings, 13 if narrow else 15)
    heading = f"<b>{literal(title)}</b>"
    panel.note(
        heading, 0.5, 0.84 if narrow else 0.96, one.colour, 16 if narrow else 17, paper=True, yanchor="bottom"
    )
    panel.shape("rect", (last - 0.5, last + 0.5), (-0.5, rows - 0.5), one.colour, 2.5)
    if dimensions.marked is not None:
        panel.shape("rect", (-0.5, last + 0.5), (dimensions.marked - 0.5, dimensions.marked + 0.5), INK, 2)


def _numbers(matrix: Matrix) -> list[tuple[float, float, str, str]]:
    """Return the cells' writing, with the sums in bold."""
    return [
        (x, y, f"<b>{number(value)}</b>" if x == len(row) - 1 else number(value), INK)
        for y, row in enumerate(matrix.tolist())
        for x, value in enumerate(row)
    ]


def _curves(panel: Panel, curves: Curves, sums: Sequence[Sum], dimensions: Axis) -> None:
    narrow, rows = panel.chart.display.narrow, len(curves.values)
    heights = np.arange(rows)[:, None] - 0.38 * curves.values / (abs(curves.values).max() or 1)
    first, last = float(curves.positions[0]), float(curves.positions[-1])
    panel.x |= {"visible": False, "range": [first - 0.5, last + 0.5]}
    panel.label(panel.y, dimensions, size=15)
    if narrow:  # the tables below need the whole width
        panel.unlabel(panel.y)
    panel.y["range"] = [rows - 0.5, -0.5 - (0.9 if narrow else 0.6)]
    panel.add(
        "scatter",
        mode="lines",
        x=[x for _ in heights for x in (*curves.positions.round(3).tolist(), None)],
        y=[y for row in heights.round(3).tolist() for y in (*row, None)],
        line={"color": GREY, "width": 2.5},
        hoverinfo="skip",
    )
    for row in range(rows):
        panel.shape("line", (first, last), (row, row), tint(GREY, 0.3), 1)
    for one, symbol in zip(sums, SYMBOLS, strict=True):
        panel.shape("line", (one.position, one.position), (-0.5, rows - 0.5), one.colour, 2, dash="dot")
        panel.add(
            "scatter",
            mode="markers",
            x=[one.position] * rows,
            y=heights[:, abs(curves.positions - one.position).argmin()].tolist(),
            marker={"color": one.colour, "symbol": symbol, "size": panel.chart.px(11 if narrow else 16)},
            hoverinfo="skip",
        )
    colours = {one.position: one.colour for one in sums}
    ticks = [
        (
            float(n),
            -0.95 if narrow else -0.72,
            f"<b>{n}</b>" if n in colours else str(n),
            colours.get(n, GREY),
        )
        for n in range(round(first), round(last) + 1)
        if n in colours or (n % 5 == 0 and not {n - 1, n + 1} & set(colours))
    ]
    write(panel, ticks, 15)
    title, y = f"<b>{literal(curves.title)}</b>", 1 if narrow else 0.96
    panel.note(title, 0.5, y, INK, 16 if narrow else 17, paper=True, yanchor="bottom")
