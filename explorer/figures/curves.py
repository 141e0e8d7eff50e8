"""Charts of vectors and curves: sine waves, the residual triangle, histograms, hidden units, training."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated

import torch
from torch import Tensor

from explorer.figures.chart import Axis, Chart, Panel, literal
from explorer.figures.style import GREY, INK, OUTPUT, Display, Json, number, tint

Vector = Annotated[Tensor, "dimension"]
BINS = 48


def waves(display: Display, tokens: Axis, curves: Mapping[str, Vector], per_token: int, colour: str) -> Chart:
    """Each curve has `per_token` samples from one position to the next."""
    chart, cursor = Chart(display), tokens.marked or 0
    panel = chart.panel()
    for row, (name, curve) in enumerate(curves.items()):
        heights = (row - 0.36 * curve).tolist()
        values = curve[::per_token].tolist()
        panel.shape("line", (-0.5, len(tokens.labels) - 0.5), (row, row), tint(GREY, 0.35), 1)
        panel.add(
            "scatter",
            mode="lines",
            x0=0,
            dx=1 / per_token,
            y=heights,
            line={"color": tint(colour, 0.55), "width": 3},
            hoverinfo="skip",
        )
        sizes = [chart.px(16 if n == cursor else 8) for n in range(len(values))]
        panel.add(
            "scatter",
            mode="markers",
            x=list(range(len(values))),
            y=heights[::per_token],
            customdata=values,
            marker={"color": colour, "size": sizes, "opacity": 1, "line": {"width": 0}},
            hovertemplate="%{customdata:.3f}<extra></extra>",
            meta={"points": list(tokens.links)},
        )
        panel.note(
            f"<b>{number(values[cursor])}</b>",
            cursor,
            heights[cursor * per_token],
            size=17,
            xanchor="left",
            xshift=6,
            yshift=22,
        )
        chart.rows.append([name, *values])
    chart.rows.insert(0, ["", *tokens.labels])
    panel.shape("line", (cursor, cursor), (-0.5, len(curves) - 0.5), GREY, 2, dash="dot")
    panel.label(panel.x, tokens)
    panel.label(panel.y, Axis(list(curves)), size=15)
    return chart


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


def histograms(
    display: Display,
    stages: Mapping[str, Vector],
    captions: Sequence[str],
    marked: int,
    links: Sequence[str],
    colour: str,
) -> Chart:
    """One token's values at each point, on one axis. The ticks below are the single values."""
    chart = Chart(display)
    chart.phone_height = 480
    reach = max(float(values.abs().max()) for values in stages.values()) or 1
    counts = [torch.histc(values, BINS, -reach, reach).tolist() for values in stages.values()]
    tallest, width, share = max(map(max, counts)), 2 * reach / BINS, 1 / len(stages)
    for n, (name, values) in enumerate(stages.items()):
        panel = chart.panel(
            (0 if display.narrow else 0.3, 1),
            (max(0, 1 - (n + 1) * share), 1 - (n + (0.36 if display.narrow else 0.1)) * share),
        )
        outline = {"shape": "hvh", "color": colour, "width": 1}
        panel.add(
            "scatter",
            mode="lines",
            x0=-width / 2 - reach,
            dx=width,
            y=[0, *counts[n], 0],
            line=outline,
            fill="tozeroy",
            fillcolor=tint(colour, 0.7),
            hoverinfo="skip",
        )
        ordered = values.sort()  # the ticks are one comb-shaped line, which draws far faster than markers
        panel.add(
            "scatter",
            mode="lines",
            x=ordered.values.double().round(decimals=3).repeat_interleave(3).tolist(),
            y=[round(depth * tallest, 1) for depth in (-0.06, -0.22, -0.06)] * len(values),
            meta={"points": [links[unit] for unit in ordered.indices.repeat_interleave(3).tolist()]},
            line={"color": tint(colour, 0.6), "width": 1, "simplify": False},
            hovertemplate="%{x:.3f}<extra></extra>",
        )
        panel.note("▲", float(values[marked]), -0.14 * tallest, size=16)
        panel.note(
            f"<b>{literal(name)}</b><br>{literal(captions[n])}",
            0 if display.narrow else -0.43,
            1.3 if display.narrow else 0.55,
            size=13 if display.narrow else 16,
            paper=True,
            xanchor="left",
            yanchor="middle",
            align="left",
        )
        panel.x |= {
            "range": [-1.04 * reach, 1.04 * reach],
            "zeroline": True,
            "showticklabels": n == len(stages) - 1,
        }
        panel.y |= {"visible": False, "range": [-0.28 * tallest, tallest]}
        chart.rows.append([name, *values.tolist()])
    return chart


def sorted_units(
    display: Display,
    before: Vector,
    after: Vector,
    names: Sequence[str],
    marked: int,
    links: Sequence[str],
    colour: str,
) -> Chart:
    """Hidden units from the most excited to the least. `names`: before, after, and the two axes."""
    chart = Chart(display)
    chart.layout |= {"showlegend": True, "hovermode": "x"}
    panel = chart.panel()
    order = before.argsort(descending=True).tolist()
    common = {
        "mode": "lines",
        "fill": "tozeroy",
        "x0": 1,
        "dx": 1,
        "meta": {"points": [links[unit] for unit in order]},
    }
    hover = {
        "customdata": [unit + 1 for unit in order],
        "hovertemplate": "#%{customdata}: %{y:.3f}<extra></extra>",
    }
    panel.add(
        "scatter",
        name=literal(names[0]),
        y=before[order].tolist(),
        line={"color": GREY, "width": 1.5},
        fillcolor=tint(GREY, 0.15),
        **common,
        **hover,
    )
    panel.add(
        "scatter",
        name=literal(names[1]),
        y=after[order].tolist(),
        line={"color": colour, "width": 4},
        fillcolor=tint(colour, 0.6),
        **common,
        **hover,
    )
    panel.note(
        f"<b>#{marked + 1}</b>",
        order.index(marked) + 1,
        float(after[marked]),
        size=17,
        showarrow=True,
        ax=50,
        ay=-8,
        arrowcolor=GREY,
        arrowhead=2,
    )
    panel.name(panel.x, names[2])
    panel.name(panel.y, names[3])
    panel.y["showgrid"] = True
    chart.rows = [
        ["#", names[0], names[1]],
        *([unit + 1, float(before[unit]), float(after[unit])] for unit in order),
    ]
    return chart


def learning_curve(
    panel: Panel, curves: Mapping[str, Sequence[tuple[int, float]]], cursor: int, last: int
) -> None:
    """On a log axis of steps, where step 0 sits at the left edge."""
    for dash, (name, points) in zip(("solid", "dot"), curves.items(), strict=False):
        steps, values = ([point[n] for point in points] for n in (0, 1))
        panel.add(
            "scatter",
            mode="lines",
            x=[math.log10(max(step, 1)) for step in steps],
            y=values,
            customdata=steps,
            line={"color": OUTPUT, "width": 3, "dash": dash},
            hovertemplate=f"{literal(name)} %{{customdata}}: %{{y:.2f}}<extra></extra>",
        )
        panel.chart.rows += [[name, *point] for point in points]
    top = max((value for points in curves.values() for _, value in points), default=1) or 1
    at = math.log10(max(cursor, 1))
    panel.shape("line", (at, at), (0, top), INK, 2)
    powers = range(len(str(last)))
    panel.x |= {
        "range": [-0.05, math.log10(max(last, 2)) + 0.05],
        "tickvals": list(powers),
        "ticktext": [f"{10**n:,}" for n in powers],
    }
    panel.y |= {"showgrid": True, "rangemode": "tozero", "nticks": 4}
