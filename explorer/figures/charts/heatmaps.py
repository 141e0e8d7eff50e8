"""Matrices as heatmaps. A value of −∞ or NaN is a masked cell: left empty, and marked."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array, Matrix
from explorer.figures.base.chart import Axis, Panel, literal
from explorer.figures.base.style import GREY, INK, Json, number, text_width, tint

Cells = Sequence[Sequence[float | None]]
Writing = tuple[float, float, str, str]  # x, y, text and colour


class Scale(NamedTuple):
    colour: str
    name: str  # of the value, for the tooltip
    top: float = 1.0
    signed: bool = False  # negative values are grey
    bottom: float = 0.0
    lifted: bool = False  # small values show more, for rows that are spread over many tokens

    @classmethod
    def around(cls, colour: str, name: str, *matrices: Array) -> "Scale":
        top = max(float(abs(np.nan_to_num(matrix, posinf=0, neginf=0)).max()) for matrix in matrices)
        return cls(colour, name, top or 1.0, signed=True)

    def ink(self, value: float) -> str:
        """For writing in that value's cell."""
        return "#ffffff" if abs(value) > 0.3 * self.bottom + 0.7 * self.top else INK

    def legend(self) -> Json:
        low = -self.top if self.signed else self.bottom
        ticks = {"tickvals": [low, (low + self.top) / 2, self.top], "tickformat": ".2~r"}
        return {"thickness": 10, "outlinewidth": 0, "len": 0.6, "xpad": 6, **ticks}

    def settings(self) -> Json:
        positive = [[0, tint(self.colour, 0.06)], [1, tint(self.colour, 1)]]
        if self.lifted:
            positive[1:1] = [[0.1, tint(self.colour, 0.35)], [0.3, tint(self.colour, 0.6)]]
        both = [[0, tint(GREY, 1)], [0.499, tint(GREY, 0.04)], [0.5, tint(self.colour, 0.04)], positive[-1]]
        return {
            "zmin": -self.top if self.signed else self.bottom,
            "zmax": self.top,
            "colorscale": both if self.signed else positive,
        }


def cells(matrix: Matrix) -> list[list[float | None]]:
    return [[value if math.isfinite(value) else None for value in row] for row in matrix.tolist()]


def heatmap(
    panel: Panel,
    matrix: Matrix,
    rows: Axis,
    columns: Axis,
    scale: Scale,
    *,
    legend: bool = False,
    legend_at: Json | None = None,
    masked_as: str = "×",
    digits: int | None = None,
    texts: Sequence[Sequence[str]] = (),
) -> None:
    """With `digits`, or `texts`, the cells carry writing."""
    values = cells(matrix)
    links = {"rows": list(rows.links), "columns": list(columns.links)}
    panel.add(
        "heatmap",
        z=values,
        xgap=2,
        ygap=2,
        showscale=legend,
        colorbar=scale.legend() | (legend_at or {}),
        meta=links,
        name=literal(panel.title),
        **scale.settings(),
        **tooltip(rows, columns, scale, values, masked_as),
    )
    panel.label(panel.y, rows)
    panel.label(panel.x, columns)
    _write_in_cells(panel, values, scale, masked_as, digits, texts)
    if rows.marked is not None:
        band = rows.marked - 0.5, rows.marked + 0.5
        panel.shape("rect", (-0.5, len(columns.labels) - 0.5), band, INK, 1.5)
        if columns.marked is not None:
            panel.shape("rect", (columns.marked - 0.5, columns.marked + 0.5), band, INK, 3)


def tooltip(rows: Axis, columns: Axis, scale: Scale, values: Cells = (), masked_as: str = "") -> Json:
    """Given the `values`, their masked cells answer the pointer too."""
    names = [literal(axis.title.partition(" (")[0]) for axis in (rows, columns)]
    lines = [f"{name}{': ' if name else ''}<b>%{{customdata[{n}]}}</b>" for n, name in enumerate(names)]
    shown_columns = list(map(literal, columns.labels))
    has_masked = any(None in row for row in values)
    value = "%{hovertext}" if has_masked else "%{z:.3f}"
    settings = {
        "customdata": [[[row, column] for column in shown_columns] for row in map(literal, rows.labels)],
        "hovertemplate": "<br>".join([*lines, f"{literal(scale.name)}: <b>{value}</b><extra></extra>"]),
        "hoverongaps": has_masked,
    }
    if has_masked:
        settings["hovertext"] = [
            [masked_as if one is None else f"{one:.3f}" for one in row] for row in values
        ]
    return settings


def write(panel: Panel, writing: Sequence[Writing], size: int, position: str = "middle center") -> None:
    across, down, text, colours = map(list, zip(*writing, strict=True))
    font = {"color": colours, "size": panel.chart.px(size)}
    panel.add(
        "scatter",
        mode="text",
        x=across,
        y=down,
        text=text,
        textfont=font,
        textposition=position,
        cliponaxis=False,
        hoverinfo="skip",
    )


def _write_in_cells(
    panel: Panel,
    values: Cells,
    scale: Scale,
    masked_as: str,
    digits: int | None,
    texts: Sequence[Sequence[str]],
) -> None:
    writing: list[Writing] = []
    for y, row in enumerate(values):
        for x, value in enumerate(row):
            if value is None:
                writing.append((x, y, masked_as, GREY))
            elif texts or digits is not None:
                text = literal(texts[y][x]).replace("\n", "<br>") if texts else number(value, digits or 0)
                writing.append((x, y, text, scale.ink(value)))
    if writing:
        display, (start, end) = panel.chart.display, panel.x["domain"]
        room = display.width - 130 if display.narrow else 1.4 * display.width  # a chart fills a wider box
        fitting = room * (end - start) / len(values[0]) / text_width(masked_as + " ", 1)
        size = 12 if display.narrow else 16 if texts else 14
        if not texts and len(values) <= 8:  # a few large cells deserve large numbers
            cell = (display.width - 130) * (end - start) / (panel.x["range"][1] + 0.5)
            size = max(size, min(24, round(cell / 3.3)))
        write(panel, writing, min(size, round(fitting)))
