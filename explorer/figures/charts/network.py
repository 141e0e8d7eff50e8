"""The feed-forward network: a few inputs, every hidden unit, a few outputs, and what one unit does."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Array, Vector
from explorer.figures.base.board import Board, Point
from explorer.figures.base.chart import Chart, literal
from explorer.figures.base.drawing import Words
from explorer.figures.base.style import GREY, INK, Display, number, text_width, tint
from explorer.figures.charts.heatmaps import Scale

NODES = 6  # of the input, and of the output
TOP = 52  # of the block of units
CARD_HEIGHT, CURVE_HEIGHT = 116, 116


class Unit(NamedTuple):
    number: int  # from 0
    weights_in: Vector
    weights_out: Vector
    top_words: Sequence[str]  # none, if the model was not measured


class Values(NamedTuple):
    input: Vector
    before: Vector  # the activation
    after: Vector
    output: Vector


class Side(NamedTuple):
    """The column of inputs, or of outputs."""

    x: float
    edge: float  # of the block of units
    height: float  # of that block
    vector: Vector
    weights: Vector  # between it and the chosen unit

    @property
    def nodes(self) -> list[Point]:
        pitch = (self.height - 46) / max(len(self.vector) - 1, 1)
        return [(self.x, TOP + 12 + n * pitch) for n in range(len(self.vector))]


def network(
    display: Display,
    values: Values,
    unit: Unit,
    activation: Callable[[Array], Array] | None,
    links: Sequence[str],
    words: Words,
    colour: str,
) -> Chart:
    """Below the network are the unit's top words, if any, and then the `activation`, if it is given."""
    chart, narrow = Chart(display), display.narrow
    first, left, width, last, height = (24, 66, 238, 346, 190) if narrow else (70, 150, 400, 630, 220)
    below = [CARD_HEIGHT] * bool(unit.top_words) + [CURVE_HEIGHT] * bool(activation)
    if not narrow and len(below) > 1:
        height = 150
    board = Board(chart.panel(), display.width, TOP + height + sum(below))
    chart.phone_height = TOP + height + sum(below) + 38
    size = 13 if narrow else 17

    across = math.ceil(math.sqrt(len(values.after) * (1 if narrow else 4)))
    down = math.ceil(len(values.after) / across)
    spare = across * down - len(values.after)
    units = np.concatenate([values.after, np.full((spare,), math.nan)]).reshape(down, across)
    cell = width / across, height / down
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
        Side(first, left, height, values.input[:NODES], unit.weights_in[:NODES]),
        Side(last, left + width, height, values.output[:NODES], unit.weights_out[:NODES]),
    )
    _connections(board, sides, chosen, colour)
    _nodes(board, sides, colour)
    ring = {"size": chart.px(20), "color": "rgba(0,0,0,0)", "line": {"color": INK, "width": 3}}
    board.panel.add("scatter", mode="markers", x=[chosen[0]], y=[chosen[1]], marker=ring, hoverinfo="skip")

    for x, name in ((first, "input"), (left + width // 2, "hidden"), (last, "output")):
        board.text((x, 26), words[name], size, colour if name == "hidden" else INK, bold=True)
    if unit.top_words:
        _card(board, chosen, TOP + height + 16, unit.top_words, words["top_words"], colour)
    if activation:
        corner = display.width / 2, TOP + height + sum(below) - CURVE_HEIGHT
        _curve(board, corner, values, unit.number, activation, words, colour)
    return chart


def _card(board: Board, unit: Point, top: float, top_words: Sequence[str], title: str, colour: str) -> None:
    """Draw the unit's top words in a box, with a line to it from the unit."""
    display = board.panel.chart.display
    board.line([(unit[0], unit[1] + 8), (unit[0], top)], INK, 2.5)
    board.box((3, top), (display.width - 6, CARD_HEIGHT - 20), colour, 0.1, 2)
    board.text((display.width / 2, top + 20), title, 14 if display.narrow else 17)
    across = min(len(top_words), 3 if display.narrow else 6)
    pitch, y = (display.width - 20) / across, top + (48 if display.narrow else 60)
    size = min(
        20 if display.narrow else 26,
        int(pitch / max(text_width(word + " ", 1) for word in top_words)) + 3 * (not display.narrow),
    )
    for n, word in enumerate(top_words):
        board.text((10 + pitch * (n % across + 0.5), y + 28 * (n // across)), word, size, colour, bold=True)


def _connections(board: Board, sides: Sequence[Side], chosen: Point, colour: str) -> None:
    """Every node is joined to every unit. The chosen unit's lines are as thick as their parameters."""
    fan = [
        point
        for side in sides
        for node in side.nodes
        for n in range(7)
        for point in (node, (side.edge, TOP + side.height * n / 6), (None, None))
    ]
    across, down = map(list, zip(*fan, strict=True))
    faint = {"color": tint(GREY, 0.25), "width": 1}
    board.panel.add("scatter", mode="lines", x=across, y=down, line=faint, hoverinfo="skip")
    for side in sides:
        for node, weight in zip(side.nodes, _relative(side.weights), strict=True):
            board.line([node, chosen], tint(colour if weight > 0 else GREY, 0.35), 0.5 + 2.5 * abs(weight))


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
        board.text((side.x, TOP + side.height - 8), "⋮", 18, GREY)


def _relative(vector: Vector) -> list[float]:
    return (vector / (abs(vector).max() or 1)).tolist()


def _curve(
    board: Board,
    top: Point,
    values: Values,
    unit: int,
    activation: Callable[[Array], Array],
    words: Words,
    colour: str,
) -> None:
    """The activation, with the chosen unit on it, and one from the other side of zero."""
    width, height = 160, 54
    is_lit = bool(values.before[unit] > 0)
    other = int(abs(values.before + values.before[unit]).argmin())  # about as far from zero
    marked = [unit, other] if bool(values.before[other] > 0) != is_lit else [unit]
    reach = 1.4 * max(float(abs(values.before[marked]).max()), 0.1)
    x0, y0 = top[0], top[1] + 36 + height

    def placed(before: Array, after: Array) -> list[Point]:
        return list(
            zip(
                (x0 + before * width / 2 / reach).tolist(),
                (y0 - after * height / reach).tolist(),
                strict=True,
            )
        )

    board.markup((x0, top[1] + 18), f"<b>{literal(words['activation'])}</b>: {literal(words['does'])}", 15)
    board.line([(x0 - width / 2, y0), (x0 + width / 2, y0)], width=1)
    board.line([(x0, y0 - height), (x0, y0 + 6)], width=1)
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
        label = f"#{n + 1}: {number(before)} → {number(after) if after else 0}"
        board.text((x0 + math.copysign(width / 1.8, before or -1), y0 + 18), label, 15, bold=n == unit)
