"""A long text's attention: a window whose numbers can be read, beside the whole matrix, small."""

import math
from typing import NamedTuple

import numpy as np

from explorer.figures.base.chart import Axis, Chart, literal
from explorer.figures.base.style import GREY, INK, Display, tint
from explorer.figures.charts.heatmaps import Scale, cells, heatmap
from explorer.figures.charts.multiples import Copies, small_copies

MOST_CELLS, MOST_SMALL_CELLS = 64, 24  # along a side; beyond this, a cell shows the largest of several


class Whole(NamedTuple):
    matrices: Copies
    rows: Axis
    columns: Axis
    title: str


def window_and_whole(
    display: Display, whole: Whole, copies: Axis, rows: range, columns: range, scale: Scale
) -> Chart:
    """A click on the whole matrix moves the window there."""
    chart, scale, chosen = Chart(display), scale._replace(lifted=True), copies.marked or 0
    chart.phone_height = 640
    if display.narrow:
        large, overview, small = (
            chart.panel(y=(0.56, 1)),
            chart.panel(y=(0.15, 0.5)),
            chart.panel(y=(0, 0.13)),
        )
    else:
        large = chart.panel(x=(0, 0.68))
        overview, small = chart.panel((0.71, 1), (0.3, 1)), chart.panel((0.71, 1), (0, 0.2))
    matrix = whole.matrices[chosen]
    part = matrix[rows.start : rows.stop, columns.start : columns.stop]
    heatmap(large, part, whole.rows.within(rows), whole.columns.within(columns), scale, digits=2)
    large.x["side"] = "top"
    chart.traces[0]["name"] = literal(copies.labels[chosen])

    shrunk, (down, across) = _shrunk(whole.matrices[chosen, None], MOST_CELLS)
    links = {"rows": list(whole.rows.links[::down]), "columns": list(whole.columns.links[::across])}
    edges = {
        "x": [*range(0, matrix.shape[1], across), matrix.shape[1]],
        "y": [*range(0, len(matrix), down), len(matrix)],
    }
    look = scale.settings() | {"hoverinfo": "none"}
    overview.add("heatmap", z=cells(shrunk[0]), showscale=False, meta=links, **edges, **look)
    overview.shape("rect", (0, matrix.shape[1]), (0, len(matrix)), tint(GREY, 0.5), 1)
    overview.shape("rect", (columns.start, columns.stop), (rows.start, rows.stop), INK, 2)
    overview.note(literal(whole.title), 0.5, 1, size=14, paper=True, yanchor="bottom")
    overview.x |= {"visible": False, "range": [0, matrix.shape[1]]}
    overview.y |= {"visible": False, "range": [len(matrix), 0]}

    others, _ = _shrunk(whole.matrices, MOST_SMALL_CELLS)
    numbered = copies._replace(labels=[str(n + 1) for n in range(len(others))])
    small_copies(small, others, numbered, (others.shape[1], others.shape[2]), max(4, len(others)), look)
    return chart


def _shrunk(matrices: Copies, most: int) -> tuple[Copies, tuple[int, int]]:
    """Return the matrices with each block of cells as its largest, and a block's height and width."""
    _, rows, columns = matrices.shape
    down, across = math.ceil(rows / most), math.ceil(columns / most)
    by_rows = np.fmax.reduceat(matrices, range(0, rows, down), 1)
    return np.fmax.reduceat(by_rows, range(0, columns, across), 2).astype(float).round(3), (down, across)
