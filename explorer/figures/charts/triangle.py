"""The residual sum as three arrows."""

import math

from explorer.arrays import Vector, lengths
from explorer.figures.base.chart import Chart, literal
from explorer.figures.base.drawing import Words
from explorer.figures.base.style import GREY, OUTPUT, Display, Json, number


def angle_between(start: Vector, correction: Vector) -> float:
    """Return how far the correction turns the vector, in degrees."""
    x, y = _tip(start, correction)
    return math.degrees(math.atan2(y, x))


def _tip(start: Vector, correction: Vector) -> tuple[float, float]:
    """Return where the sum ends, when `start` lies along the x axis."""
    base = float(lengths(start))
    along = float(start.astype(float) @ correction.astype(float)) / base if base else 0.0
    return base + along, math.sqrt(max(float(lengths(correction)) ** 2 - along**2, 0))


def triangle(display: Display, start: Vector, correction: Vector, words: Words, colour: str) -> Chart:
    """Return two vectors and their sum as arrows. They span a plane, so lengths and angles are true."""
    base, tip = float(lengths(start)), _tip(start, correction)
    sides = [((0.0, 0.0), (base, 0.0), GREY), ((base, 0.0), tip, OUTPUT), ((0.0, 0.0), tip, colour)]
    label_places: list[Json] = [
        {"yanchor": "top", "yshift": -10},
        {"xanchor": "left", "xshift": 14},
        {"xanchor": "right", "yanchor": "bottom", "yshift": 8},
    ]

    names = words["input"], words["correction"], words["sum"]

    chart = Chart(display)
    chart.phone_height = 260
    panel = chart.panel()
    for name, (tail, head, ink), place in zip(names, sides, label_places, strict=True):
        length = math.dist(tail, head)
        arrow = {
            "symbol": "arrow",
            "angleref": "previous",
            "size": [0, chart.px(22) if length else 0],
            "opacity": 1,
            "line": {"width": 0},
            "color": ink,
        }
        panel.add(
            "scatter",
            mode="lines+markers",
            x=[tail[0], head[0]],
            y=[tail[1], head[1]],
            name=literal(name),
            line={"color": ink, "width": chart.px(5)},
            marker=arrow,
            hoverinfo="skip",
        )
        middle = (tail[0] + head[0]) / 2, (tail[1] + head[1]) / 2
        panel.note(
            f"<b>{literal(name)}</b><br>{literal(words['length'])} {number(length, 1)}",
            *middle,
            ink,
            15 if display.narrow else 20,
            **place,
        )
    if base and correction.any():
        angle = f"{number(angle_between(start, correction), 0)}°"
        panel.note(angle, 0, 0, colour, 15 if display.narrow else 20, xanchor="right", xshift=-6)
    reach = max(base, abs(tip[0]), tip[1]) or 1
    panel.x |= {"visible": False, "range": [min(0, tip[0]) - 0.2 * reach, max(base, tip[0]) + 0.4 * reach]}
    panel.y |= {"visible": False, "range": [-0.22 * reach, tip[1] + 0.1 * reach], "scaleanchor": panel.xref}
    return chart
