"""Drawings of one head at work: who looks at whom, and what it gathers."""

from collections.abc import Sequence
from typing import Annotated

from torch import Tensor

from explorer.figures.chart import Axis
from explorer.figures.drawing import STRIP_CELLS, TALLEST, Chip, Drawing, Words
from explorer.figures.style import GREY, OUTPUT, VALUE, Display, number


def token_lines(
    display: Display, weights: Annotated[Tensor, "query key"], queries: Axis, keys: Axis
) -> Drawing:
    """A line from each query to each key, as thick as its weight. The marked query's stand out."""
    drawing = Drawing(display.width, TALLEST)
    width = 100 if display.narrow else 150
    left, right = 3 + width, drawing.width - width - 50
    middles = []
    for axis, x in ((queries, 3), (keys, right)):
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
            chip = Chip(label, axis.colour, marked=n == axis.marked, link=axis.links[n])
            drawing.chip(x, y - pitch / 2 + 2, chip, min(20, 0.75 * pitch), width, pitch - 4)

    bend = (left + right) / 2
    for query, row in enumerate(weights.nan_to_num(0).tolist()):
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
    drawing.rows = [
        ["", *keys.labels],
        *([label, *row] for label, row in zip(queries.labels, weights.nan_to_num(0).tolist(), strict=True)),
    ]
    return drawing


def weighted_values(
    display: Display,
    keys: Sequence[tuple[str, float]],
    values: Annotated[Tensor, "key d_head"],
    heads: Annotated[Tensor, "head d_head"],
    head: int,
    output: Annotated[Tensor, "d_model"],
    words: Words,
) -> Drawing:
    """Weight × value for the heaviest keys, their sum, all heads joined, and the result of W_O."""
    drawing = Drawing(display.width)
    left = 170 if display.narrow else 250
    width, small = drawing.width - left - 3, 12 if display.narrow else 16
    top = float(values.abs().max())
    drawing.text(left - 44, 10, words["weight"], small, GREY)
    drawing.text(left + width / 2, 10, words["values"], small, VALUE, bold=True)
    y = 26.0
    for (label, weight), vector in zip(keys, values.tolist(), strict=True):
        drawing.chip(3, y, Chip(label, VALUE), 20, left - 84, 30)
        drawing.text(left - 8, y + 15, f"{number(weight)} ×", 19, anchor="end", bold=True)
        drawing.vector(left, y + 3, width, 24, vector[:STRIP_CELLS], top, VALUE)
        drawing.rows.append([label, weight, *vector])
        y += 35

    joined = heads.flatten()
    for name, vector in (("sum", heads[head]), ("joined", joined), ("output", output)):
        drawing.arrow((left + width / 2, y), (left + width / 2, y + 30))
        drawing.text(left + width / 2 + 14, y + 14, words[f"{name}_how"], small, GREY, "start")
        y += 35
        drawing.text(left - 10, y + 14, words[name], small + 1, anchor="end", bold=True)
        if name == "joined":
            for n, one in enumerate(heads.tolist()):
                x, share = left + n * width / len(heads), width / len(heads) - 4
                drawing.vector(x, y, share, 28, one[: STRIP_CELLS // 4], top, VALUE)
                drawing.box(x, y, share, 28, VALUE, 0, VALUE if n == head else "", 3.5, radius=1)
        else:
            drawing.vector(
                left,
                y,
                width,
                28,
                vector[:STRIP_CELLS].tolist(),
                *((top, VALUE) if name == "sum" else (float(output.abs().max()), OUTPUT)),
            )
        drawing.rows.append([words[name], None, *vector.tolist()])
        y += 33
    drawing.height = y
    return drawing
