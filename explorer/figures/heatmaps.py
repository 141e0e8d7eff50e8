"""Matrices as heatmaps. A value of −∞ or NaN is a masked cell: left empty, and marked."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import torch
from torch import Tensor

from explorer.figures.chart import Axis, Chart, Panel, literal
from explorer.figures.style import GREY, INK, OUTPUT, Display, Json, number, text_width, tint

Matrix = Annotated[Tensor, "row column"]
MOST_HOVERED_CELLS = 3000  # beyond this, small copies carry no token names


class Scale(NamedTuple):
    colour: str
    name: str  # of the value, for the tooltip
    top: float = 1.0
    signed: bool = False  # negative values are grey
    bottom: float = 0.0

    @classmethod
    def around(cls, colour: str, name: str, *matrices: Tensor) -> "Scale":
        top = max(float(matrix.nan_to_num(0, 0, 0).abs().max()) for matrix in matrices)
        return cls(colour, name, top or 1.0, signed=True)

    def legend(self) -> Json:
        low = -self.top if self.signed else self.bottom
        ticks = {"tickvals": [low, (low + self.top) / 2, self.top], "tickformat": ".2~r"}
        return {"thickness": 10, "outlinewidth": 0, "len": 0.6, "xpad": 6, **ticks}

    def settings(self) -> Json:
        positive = [[0, tint(self.colour, 0.06)], [1, tint(self.colour, 1)]]
        both = [[0, tint(GREY, 1)], [0.499, tint(GREY, 0.04)], [0.5, tint(self.colour, 0.04)], positive[1]]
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
    slots: tuple[int, int] = (0, 0),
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
        colorbar=scale.legend(),
        meta=links,
        name=literal(panel.title),
        **scale.settings(),
        **_tooltip(rows, columns, scale),
    )
    panel.label(panel.y, rows, slots[0])
    panel.label(panel.x, columns, slots[1])
    _write_in_cells(panel, values, scale, masked_as, digits, texts)
    if rows.marked is not None:
        band = rows.marked - 0.5, rows.marked + 0.5
        panel.shape("rect", (-0.5, len(columns.labels) - 0.5), band, GREY, 1.5)
        if columns.marked is not None:
            panel.shape("rect", (columns.marked - 0.5, columns.marked + 0.5), band, INK, 3)
    panel.chart.rows += [[panel.title or scale.name, *columns.labels]]
    panel.chart.rows += [[label, *row] for label, row in zip(rows.labels, values, strict=True)]


def enlarged_and_small(
    display: Display,
    matrices: Annotated[Tensor, "copy row column"],
    copies: Axis,
    rows: Axis,
    columns: Axis,
    scale: Scale,
    slots: tuple[int, int] = (0, 0),
    outcomes: Sequence[str] = (),
) -> Chart:
    """The marked matrix large, and all of them small beside it. `outcomes` are written after the rows."""
    chart, chosen = Chart(display), copies.marked or 0
    large, small = (
        (((0, 1), (0.34, 1)), ((0, 1), (0.07, 0.31)))
        if display.narrow
        else (((0, 0.7), (0, 1)), ((0.73, 1), (0.14, 1)))
    )
    chart.phone_height = 480 + 8 * max(slots[0], len(rows.labels))
    roomy = (
        max(slots[1], len(columns.labels)) <= (8 if display.narrow or outcomes else 10)
        and len(rows.labels) <= 14
    )
    main = chart.panel(*large)
    heatmap(
        main, matrices[chosen], rows, columns, scale, legend=True, slots=slots, digits=2 if roomy else None
    )
    main.x["side"] = "top"
    legend = {
        "orientation": "h",
        "x": 1,
        "xanchor": "right",
        "y": 0,
        "yanchor": "bottom",
        "ypad": 0,
        "len": 1 - small[0][0],
    }
    chart.traces[0] |= {
        "name": literal(copies.labels[chosen]),
        "colorbar": chart.traces[0]["colorbar"] | legend,
    }
    if outcomes and not display.narrow:
        room = min(0.24, (max(text_width(outcome, 16) for outcome in outcomes) + 30) / 400)
        main.x["range"][1] += len(columns.labels) * room / (1 - room)
        _write(
            main,
            [
                (len(columns.labels) - 0.45, y, f"→ {literal(outcome)}", OUTPUT)
                for y, outcome in enumerate(outcomes)
            ],
            16,
            "middle right",
        )

    side = chart.panel(*small)
    height, width = max(slots[0], len(rows.labels)), max(slots[1], len(columns.labels))
    across = max(4, math.ceil(len(matrices) / 2)) if display.narrow else 2 if len(matrices) <= 4 else 3
    for n, matrix in enumerate(matrices):
        left, top = n % across * 1.12, n // across * 1.36
        hover = (
            _tooltip(rows, columns, scale)
            if matrices.numel() <= MOST_HOVERED_CELLS
            else {"hoverinfo": "none"}
        )
        place = {
            "x": [left + i / width for i in range(matrix.shape[1] + 1)],
            "y": [top + i / height for i in range(len(matrix) + 1)],
        }
        side.add(
            "heatmap",
            z=cells(matrix),
            showscale=False,
            name=literal(copies.labels[n]),
            meta={"all": copies.links[n]},
            **place,
            **scale.settings(),
            **hover,
        )
        side.shape(
            "rect", (left, left + 1), (top, top + 1), *((INK, 2.5) if n == chosen else (tint(GREY, 0.5), 1))
        )
        side.note(
            literal(copies.labels[n]),
            left + 0.5,
            top,
            size=13 if len(matrices) <= 4 else 10,
            yanchor="bottom",
        )
    side.x |= {"visible": False, "range": [-0.03, across * 1.12 - 0.09], "constrain": "domain"}
    side.y |= {
        "visible": False,
        "range": [math.ceil(len(matrices) / across) * 1.36 - 0.3, -0.3],
        "scaleanchor": side.xref,
        "constrain": "domain",
        "constraintoward": "top",
    }
    return chart


def tiled(
    display: Display,
    matrices: Annotated[Tensor, "down across row column"],
    down: Axis,
    across: Axis,
    scale: Scale,
) -> Chart:
    """A grid of matrices as one heatmap, which draws much faster than one for each."""
    chart = Chart(display)
    panel = chart.panel()
    spaced = torch.nn.functional.pad(matrices, (0, 1, 0, 1), value=math.nan)
    height, width = spaced.shape[-2:]
    links = {
        "rows": [link for link in down.links for _ in range(height)],
        "columns": [link for link in across.links for _ in range(width)],
    }
    panel.add(
        "heatmap",
        z=cells(spaced.transpose(1, 2).flatten(2).flatten(0, 1).double().round(decimals=4)),
        meta=links,
        x0=0.5 / width - 0.5,
        dx=1 / width,
        y0=0.5 / height - 0.5,
        dy=1 / height,
        showscale=True,
        hoverongaps=False,
        hovertemplate=f"{literal(scale.name)}: %{{z:.3f}}<extra></extra>",
        colorbar=scale.legend(),
        **scale.settings(),
    )
    panel.label(panel.y, down)
    panel.label(panel.x, across)
    if down.marked is not None and across.marked is not None:
        panel.shape(
            "rect",
            (across.marked - 0.5, across.marked + 0.5 - 1 / width),
            (down.marked - 0.5, down.marked + 0.5 - 1 / height),
        )
    chart.rows = [
        [row_name, column_name, n + 1, *row]
        for row_name, band in zip(down.labels, matrices, strict=True)
        for column_name, matrix in zip(across.labels, band, strict=True)
        for n, row in enumerate(cells(matrix))
    ]
    return chart


def _tooltip(rows: Axis, columns: Axis, scale: Scale) -> Json:
    names = [literal(axis.title.partition(" (")[0]) for axis in (rows, columns)]
    lines = [f"{name}{': ' if name else ''}<b>%{{customdata[{n}]}}</b>" for n, name in enumerate(names)]
    shown_columns = list(map(literal, columns.labels))
    return {
        "customdata": [[[row, column] for column in shown_columns] for row in map(literal, rows.labels)],
        "hovertemplate": "<br>".join([*lines, f"{literal(scale.name)}: <b>%{{z:.3f}}</b><extra></extra>"]),
        "hoverongaps": False,
    }


def _write_in_cells(
    panel: Panel,
    values: list[list[float | None]],
    scale: Scale,
    masked_as: str,
    digits: int | None,
    texts: Sequence[Sequence[str]],
) -> None:
    writing: list[tuple[float, float, str, str]] = []
    for y, row in enumerate(values):
        for x, value in enumerate(row):
            if value is None:
                writing.append((x, y, masked_as, GREY))
            elif texts or digits is not None:
                text = literal(texts[y][x]).replace("\n", "<br>") if texts else number(value, digits or 0)
                writing.append(
                    (x, y, text, "#ffffff" if abs(value) > 0.3 * scale.bottom + 0.7 * scale.top else INK)
                )
    if writing:
        _write(panel, writing, 12 if panel.chart.display.narrow else 16 if texts else 14)


def _write(
    panel: Panel, writing: list[tuple[float, float, str, str]], size: int, position: str = "middle center"
) -> None:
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
