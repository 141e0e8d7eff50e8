"""Drawings of one head at work: who looks at whom, and what it gathers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, Vector
from explorer.figures.base.chart import Axis
from explorer.figures.base.drawing import STRIP_CELLS, TALLEST, Chip, Drawing, Words
from explorer.figures.base.style import GREY, OUTPUT, VALUE, Display, number
from explorer.figures.diagrams.sentences import Line


def token_lines(display: Display, weights: Float[Array, "query key"], queries: Axis, keys: Axis) -> Drawing:
    """A line from each query to each key, as thick as its weight. The marked query's stand out."""
    drawing = Drawing(display.width, TALLEST)
    width = 100 if display.narrow else 150
    left, right = 3 + width, drawing.width - width - 50
    middles = []
    for axis, x, role in ((queries, 3, ""), (keys, right, "/looked-at")):
        pitch = min(46, (TALLEST - 34) / len(axis.labels))
        middles.append(
            [(TALLEST + 34) / 2 + pitch * (n + 0.5 - len(axis.labels) / 2) for n in range(len(axis.labels))]
        )
        drawing.text(
            3 if x == 3 else drawing.width - 3,
            12,
            axis.title,
            12 if display.narrow else 16,
            axis.colour,
            "start" if x == 3 else "end",
            bold=True,
        )
        for n, (label, y) in enumerate(zip(axis.labels, middles[-1], strict=True)):
            chip = Chip(
                label, axis.colour_of(n), marked=n == axis.marked, link=axis.links[n], key=axis.keys[n] + role
            )
            drawing.chip(x, y - pitch / 2 + 2, chip, min(20, 0.75 * pitch), width, pitch - 4)

    bend = (left + right) / 2
    for query, row in enumerate(np.nan_to_num(weights).tolist()):
        followed = query == queries.marked
        for key, weight in enumerate(row):
            start, end = middles[0][query], middles[1][key]
            if weight >= 0.01:
                path = f"M{left + 3} {start:.1f}C{bend} {start:.1f} {bend} {end:.1f} {right - 3} {end:.1f}"
                drawing.line(
                    path,
                    queries.colour if followed else GREY,
                    0.6 + weight * (16 if followed else 6),
                    0.85 if followed else 0.22,
                )
            if followed:
                drawing.text(right + width + 6, end, number(weight), 17, anchor="start")
    return drawing


class Strip(NamedTuple):
    values: Vector
    key: str


class Term(NamedTuple):
    """One token's part in the weighted sum."""

    token: Chip
    weight: float
    value: Strip


def weighted_values(
    display: Display, terms: Sequence[Term], heads: Sequence[Strip], head: int, output: Strip, words: Words
) -> Drawing:
    """Weight × value for the heaviest keys, their sum, all heads joined, and the result of W_O."""
    drawing = Drawing(display.width)
    left = 170 if display.narrow else 250
    width, small = drawing.width - left - 3, 12 if display.narrow else 16
    top = max(float(abs(term.value.values).max()) for term in terms)
    drawing.text(left - 44, 10, words["weight"], small, GREY)
    drawing.text(left + width / 2, 10, words["values"], small, VALUE, bold=True)
    y = 26.0

    def strip(
        x: float, y: float, width: float, one: Strip, cells: int, top: float, colour: str = VALUE
    ) -> None:
        drawing.vector(x, y, width, 26, one.values[:cells].tolist(), top, colour, one.key)

    for term in terms:
        drawing.chip(3, y, term.token, 20, left - 84, 30)
        drawing.text(left - 8, y + 15, f"{number(term.weight)} ×", 19, anchor="end", bold=True)
        strip(left, y + 2, width, term.value, STRIP_CELLS, top)
        y += 35

    for n, name in enumerate(("sum", "joined", "output")):
        drawing.arrow((left + width / 2, y + 68 * n), (left + width / 2, y + 68 * n + 30))
        drawing.text(left + width / 2 + 14, y + 68 * n + 14, words[f"{name}_how"], small, GREY, "start")
        drawing.text(left - 10, y + 68 * n + 48, words[name], small + 1, anchor="end", bold=True)
    strip(left, y + 35, width, heads[head], STRIP_CELLS, top)
    for n, one in enumerate(heads):
        x, share = left + n * width / len(heads), width / len(heads) - 4
        strip(x, y + 103, share, one._replace(key=f"{one.key}/joined"), STRIP_CELLS // 4, top)
        drawing.box(x, y + 103, share, 26, VALUE, 0, VALUE if n == head else "", 3.5, radius=1)
    strip(left, y + 171, width, output, STRIP_CELLS, float(abs(output.values).max()), OUTPUT)
    drawing.height = y + 204
    return drawing


def shaded_text(display: Display, captioned: Sequence[Line], size: int) -> Drawing:
    """Captioned lines of chips, as wide as the picture's box."""
    drawing, y = Drawing(370 if display.narrow else 940), 0.0
    for line in captioned:
        assert not isinstance(line.content, str)
        y = drawing.paragraph(y, line.caption, 13 if display.narrow else 16, GREY, bold=True) + 2
        y = drawing.flow(y, line.content, size, 5 if size > 18 else 1) + size * 0.3
    return drawing
