"""The residual sum as three arrows."""

import math
from collections.abc import Sequence

from explorer.figures.chart import Chart, literal
from explorer.figures.style import GREY, OUTPUT, Display, Json, number
from explorer.model.axes import Vector


def triangle(display: Display, start: Vector, correction: Vector, names: Sequence[str], colour: str) -> Chart:
    """Two vectors span a plane, so their sum can be drawn with true lengths and a true angle."""
    base, second = float(start.norm()), float(correction.norm())
    along = float(start.double() @ correction.double()) / base if base else 0.0
    tip = base + along, math.sqrt(max(second**2 - along**2, 0))
    sides = [((0.0, 0.0), (base, 0.0), GREY), ((base, 0.0), tip, OUTPUT), ((0.0, 0.0), tip, colour)]
    label_places: list[Json] = [
        {"yanchor": "top", "yshift": -10},
        {"xanchor": "left", "xshift": 14},
        {"xanchor": "right", "yanchor": "bottom", "yshift": 8},
    ]

    chart = Chart(display)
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
            f"<b>{literal(name)}</b><br>{number(length, 1)}",
            *middle,
            ink,
            15 if display.narrow else 20,
            **place,
        )
        chart.rows.append([name, length])
    reach = max(base, abs(tip[0]), tip[1]) or 1
    panel.x |= {"visible": False, "range": [min(0, tip[0]) - 0.2 * reach, max(base, tip[0]) + 0.4 * reach]}
    panel.y |= {"visible": False, "range": [-0.22 * reach, tip[1] + 0.1 * reach], "scaleanchor": panel.xref}
    return chart
