"""Many matrices at once: every head, or every layer."""

import math

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, Matrix
from explorer.figures.base.chart import Axis, Chart, Panel, literal
from explorer.figures.base.style import GREY, INK, PAPER, TAG, Display, Json, number, tint
from explorer.figures.charts.heatmaps import Scale, cells, heatmap, tooltip, write

Copies = Float[Array, "copy row column"]
MOST_HOVERED_CELLS = 3000  # beyond this, small copies carry no token names
MOST_NAMED = 12  # small copies; beyond this, each is only numbered
PITCH_ACROSS, PITCH_DOWN = 1.12, 1.36  # from one small copy to the next, each being 1 × 1


def enlarged_and_small(
    display: Display,
    matrices: Copies,
    copies: Axis,
    rows: Axis,
    columns: Axis,
    scale: Scale,
) -> Chart:
    """The marked matrix large, and all of them small beside it."""
    chart, chosen = Chart(display), copies.marked or 0
    if display.narrow:
        large, small = chart.panel(y=(0.34, 1)), chart.panel(y=(0.07, 0.31))
    else:
        large, small = chart.panel(x=(0, 0.7)), chart.panel(x=(0.73, 1), y=(0.14, 1))
    height, width = len(rows.labels), len(columns.labels)
    chart.phone_height = 480 + 8 * height

    has_room = width <= (8 if display.narrow else 10) and len(rows.labels) <= 14
    digits = 2 if has_room else None
    below_small = {"x": 1, "xanchor": "right", "y": 0, "yanchor": "bottom", "len": 1 - small.x["domain"][0]}
    heatmap(
        large,
        matrices[chosen],
        rows,
        columns,
        scale,
        legend=True,
        legend_at=below_small | {"orientation": "h", "ypad": 0},
        digits=digits,
    )
    large.x["side"] = "top"
    chart.traces[0]["name"] = literal(copies.labels[chosen])
    if not has_room and rows.marked is not None:
        _call_out_largest(large, matrices[chosen], rows.marked)

    hover = tooltip(rows, columns, scale) if matrices.size <= MOST_HOVERED_CELLS else {"hoverinfo": "none"}
    across = max(4, math.ceil(len(matrices) / 2)) if display.narrow else 2 if len(matrices) <= 4 else 3
    if len(matrices) > MOST_NAMED:  # the panel is wide on a phone, and tall beside the large matrix
        across = math.ceil(math.sqrt(len(matrices) * (3.5 if display.narrow else 0.75)))
    _small_copies(small, matrices, copies, (height, width), across, scale.settings() | hover)
    return chart


def tiled(
    display: Display,
    matrices: Float[Array, "down across row column"],
    down: Axis,
    across: Axis,
    scale: Scale,
) -> Chart:
    """A grid of matrices as one heatmap, which draws much faster than one for each."""
    chart = Chart(display)
    panel = chart.panel()
    spaced = np.pad(matrices, ((0, 0), (0, 0), (0, 1), (0, 1)), constant_values=math.nan)
    height, width = spaced.shape[-2:]
    links = {
        "rows": [link for link in down.links for _ in range(height)],
        "columns": [link for link in across.links for _ in range(width)],
    }
    panel.add(
        "heatmap",
        z=cells(spaced.swapaxes(1, 2).reshape(len(spaced) * height, -1).astype(float).round(decimals=4)),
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
    return chart


def _call_out_largest(panel: Panel, matrix: Matrix, row: int) -> None:
    """The number that the caption names, where the cells are too small to hold theirs."""
    weights = np.nan_to_num(matrix[row])
    value, column = weights.max(), weights.argmax()
    tag: Json = {"bgcolor": TAG, "borderpad": 3, "showarrow": True, "arrowcolor": GREY, "arrowwidth": 2}
    tag |= {"ax": 0, "ay": panel.chart.px(-30 if row > 1 else 30)}
    panel.note(f"<b>{number(float(value))}</b>", int(column), row, PAPER, 16, **tag)


def _small_copies(
    panel: Panel, matrices: Copies, copies: Axis, room: tuple[int, int], across: int, look: Json
) -> None:
    """Each has `room` for so many rows and columns."""
    (height, width), few = room, len(matrices) <= 4
    names = []
    for n, matrix in enumerate(matrices):
        left, top, name = n % across * PITCH_ACROSS, n // across * PITCH_DOWN, literal(copies.labels[n])
        xs = [left + i / width for i in range(matrix.shape[1] + 1)]
        ys = [top + i / height for i in range(len(matrix) + 1)]
        click = {"all": copies.links[n]}
        panel.add("heatmap", z=cells(matrix), x=xs, y=ys, showscale=False, name=name, meta=click, **look)
        outline = (INK, 2.5) if n == (copies.marked or 0) else (tint(GREY, 0.5), 1)
        panel.shape("rect", (left, left + 1), (top, top + 1), *outline)
        names.append((left + 0.5, top, name if len(matrices) <= MOST_NAMED else str(n + 1), INK))
    write(panel, names, 13 if few else 10, "top center")
    right, bottom = across * PITCH_ACROSS - 0.09, math.ceil(len(matrices) / across) * PITCH_DOWN - 0.3
    bare = {"visible": False, "constrain": "domain"}
    panel.x |= bare | {"range": [-0.03, right]}
    panel.y |= bare | {"range": [bottom, -0.3], "scaleanchor": panel.xref, "constraintoward": "top"}
