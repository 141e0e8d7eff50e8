"""The feed-forward network: a few inputs, every hidden unit, a few outputs, and the activation's curve."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array, Vector
from explorer.figures.base.board import Board, Point
from explorer.figures.base.chart import Chart, literal
from explorer.figures.base.drawing import Words
from explorer.figures.base.style import GREY, INK, Display, number, tint
from explorer.figures.charts.heatmaps import Scale

NODES = 8  # of the input, and of the output
TOP, SIDE = 62, 288  # of the square of units


class Unit(NamedTuple):
    number: int  # from 0
    weights_in: Vector
    weights_out: Vector


class Values(NamedTuple):
    input: Vector
    before: Vector  # the activation
    after: Vector
    output: Vector


class Side(NamedTuple):
    """The column of inputs, or of outputs."""

    x: float
    edge: float  # of the square of units
    vector: Vector
    weights: Vector  # between it and the chosen unit

    @property
    def nodes(self) -> list[Point]:
        pitch = (SIDE - 52) / max(len(self.vector) - 1, 1)
        return [(self.x, TOP + 14 + n * pitch) for n in range(len(self.vector))]


def network(
    display: Display,
    values: Values,
    unit: Unit,
    activation: Callable[[Array], Array],
    links: Sequence[str],
    words: Words,
    colour: str,
) -> Chart:
    chart, narrow = Chart(display), display.narrow
    chart.phone_height = 610
    board = Board(chart.panel(), display.width, 572 if narrow else 372)
    first, left, width, last = (24, 72, 226, 346) if narrow else (34, 110, SIDE, 474)
    size = 13 if narrow else 16

    across = math.ceil(math.sqrt(len(values.after)))
    down = math.ceil(len(values.after) / across)
    spare = across * down - len(values.after)
    units = np.concatenate([values.after, np.full((spare,), math.nan)]).reshape(down, across)
    cell = width / across, SIDE / down
    glow = [[0, tint(GREY, 0.14)], [0.001, tint(colour, 0.4)], [0.5, tint(colour, 1)], [1, tint(colour, 1)]]
    board.cells(
        (left, TOP),
        cell,
        units.astype(float).round(decimals=4),
        Scale(colour, words["unit"], max(float(values.after.max()), 1e-6)),
        [[*links, *[""] * spare][row * across :][:across] for row in range(down)],
        xgap=1,
        ygap=1,
    )
    board.panel.chart.traces[-1]["colorscale"] = glow
    chosen = left + (unit.number % across + 0.5) * cell[0], TOP + (unit.number // across + 0.5) * cell[1]

    sides = (
        Side(first, left, values.input[:NODES], unit.weights_in[:NODES]),
        Side(last, left + width, values.output[:NODES], unit.weights_out[:NODES]),
    )
    _connections(board, sides, chosen, colour)
    _nodes(board, sides, colour)
    ring = {"size": chart.px(20), "color": "rgba(0,0,0,0)", "line": {"color": INK, "width": 3}}
    board.panel.add("scatter", mode="markers", x=[chosen[0]], y=[chosen[1]], marker=ring, hoverinfo="skip")

    for x, name in ((first, "input"), (left + width // 2, "hidden"), (last, "output")):
        board.text((x, 26), words[name], size, colour if name == "hidden" else INK, bold=True)
    curve_at = (100, 420) if narrow else (536, 150)
    _curve(board, curve_at, values, unit.number, activation, words, colour)
    return chart


def _connections(board: Board, sides: Sequence[Side], chosen: Point, colour: str) -> None:
    """Every node is joined to every unit. The chosen unit's lines are as thick as their parameters."""
    fan = [
        point
        for side in sides
        for node in side.nodes
        for n in range(7)
        for point in (node, (side.edge, TOP + SIDE * n / 6), (None, None))
    ]
    across, down = map(list, zip(*fan, strict=True))
    faint = {"color": tint(GREY, 0.25), "width": 1}
    board.panel.add("scatter", mode="lines", x=across, y=down, line=faint, hoverinfo="skip")
    for side in sides:
        for node, weight in zip(side.nodes, _relative(side.weights), strict=True):
            board.line([node, chosen], tint(colour if weight > 0 else GREY, 0.55), 0.5 + 3.5 * abs(weight))


def _nodes(board: Board, sides: Sequence[Side], colour: str) -> None:
    fills = [
        tint(colour if value > 0 else GREY, 0.25 + 0.75 * abs(value))
        for side in sides
        for value in _relative(side.vector)
    ]
    board.panel.add(
        "scatter",
        mode="markers",
        x=[x for side in sides for x, _ in side.nodes],
        y=[y for side in sides for _, y in side.nodes],
        marker={"size": board.px(22), "color": fills, "opacity": 1, "line": {"color": GREY, "width": 1.5}},
        customdata=[value for side in sides for value in side.vector.tolist()],
        hovertemplate="%{customdata:.3f}<extra></extra>",
    )
    for side in sides:
        board.text((side.x, TOP + SIDE - 8), "⋮", 18, GREY)


def _relative(vector: Vector) -> list[float]:
    return (vector / (abs(vector).max() or 1)).tolist()


def _curve(
    board: Board,
    corner: Point,
    values: Values,
    unit: int,
    activation: Callable[[Array], Array],
    words: Words,
    colour: str,
) -> None:
    """The activation, with the chosen unit on it, and one from the other side of zero."""
    width, height = 160, 80
    is_lit = bool(values.before[unit] > 0)
    other = int(abs(values.before + values.before[unit]).argmin())  # about as far from zero
    marked = [unit, other] if bool(values.before[other] > 0) != is_lit else [unit]
    reach = 1.4 * max(float(abs(values.before[marked]).max()), 0.1)
    x0, y0 = corner[0] + width / 2, corner[1] + height

    def placed(before: Array, after: Array) -> list[Point]:
        return list(
            zip(
                (x0 + before * width / 2 / reach).tolist(),
                (y0 - after * height / reach).tolist(),
                strict=True,
            )
        )

    board.markup(
        (x0, corner[1] - 38), f"<b>{literal(words['activation'])}</b><br>{literal(words['does'])}", 15
    )
    board.line([(corner[0], y0), (corner[0] + width, y0)], width=1)
    board.line([(x0, corner[1] - 4), (x0, y0 + 6)], width=1)
    samples = np.linspace(-reach, reach, 41)
    across, down = map(list, zip(*placed(samples, activation(samples)), strict=True))
    board.panel.add(
        "scatter", mode="lines", x=across, y=down, line={"color": colour, "width": 4}, hoverinfo="skip"
    )
    for n, (x, y) in zip(marked, placed(values.before[marked], values.after[marked]), strict=True):
        before, after = float(values.before[n]), float(values.after[n])
        dot = {
            "size": board.px(14),
            "color": colour if before > 0 else GREY,
            "line": {"color": INK, "width": 3 * (n == unit)},
        }
        board.panel.add("scatter", mode="markers", x=[x], y=[y], marker=dot, hoverinfo="skip")
        label = f"#{n + 1}\n{number(before)}\n→ {number(after) if after else 0}"
        board.text(
            (x0 + math.copysign(width / 3.4, before or -1), y0 + 8), label, 14, bold=n == unit, yanchor="top"
        )
