"""One token's values before, during and after normalisation."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.arrays import Vector
from explorer.figures.base.chart import Chart, Panel, literal
from explorer.figures.base.style import Display, tint

BINS = 48


def histograms(
    display: Display,
    stages: Mapping[str, Vector],
    captions: Sequence[str],
    marked: int,
    links: Sequence[str],
    colour: str,
) -> Chart:
    """Return a histogram for each stage, on one axis. The ticks below are the single values."""
    chart = Chart(display)
    chart.phone_height = 480
    reach = max(float(abs(values).max()) for values in stages.values()) or 1
    counts = [np.histogram(values, BINS, (-reach, reach))[0].tolist() for values in stages.values()]
    tallest, share = max(map(max, counts)), 1 / len(stages)
    left, headroom = (0, 0.36) if display.narrow else (0.3, 0.1)  # room for the caption
    for n, (name, values) in enumerate(stages.items()):
        panel = chart.panel((left, 1), (max(0, 1 - (n + 1) * share), 1 - (n + headroom) * share))
        _outline(panel, counts[n], reach, colour)
        _ticks(panel, values, tallest, links, colour)
        panel.note("▲", float(values[marked]), -0.14 * tallest, size=16)
        _caption(panel, name, captions[n])
        is_last = n == len(stages) - 1
        panel.x |= {"range": [-1.04 * reach, 1.04 * reach], "zeroline": True, "showticklabels": is_last}
        panel.y |= {"visible": False, "range": [-0.28 * tallest, tallest]}
    return chart


def _outline(panel: Panel, counts: list[float], reach: float, colour: str) -> None:
    width = 2 * reach / BINS
    panel.add(
        "scatter",
        mode="lines",
        x0=-width / 2 - reach,
        dx=width,
        y=[0, *counts, 0],
        line={"shape": "hvh", "color": colour, "width": 1},
        fill="tozeroy",
        fillcolor=tint(colour, 0.7),
        hoverinfo="skip",
    )


def _ticks(panel: Panel, values: Vector, tallest: float, links: Sequence[str], colour: str) -> None:
    """Draws the single values as one comb-shaped line, which is far faster than markers."""
    order = values.argsort(kind="stable").repeat(3)
    panel.add(
        "scatter",
        mode="lines",
        x=values[order].astype(float).round(3).tolist(),
        y=[round(depth * tallest, 1) for depth in (-0.06, -0.22, -0.06)] * len(values),
        meta={"points": [links[unit] for unit in order.tolist()]},
        line={"color": tint(colour, 0.6), "width": 1, "simplify": False},
        hovertemplate="%{x:.3f}<extra></extra>",
    )


def _caption(panel: Panel, name: str, caption: str) -> None:
    x, y, size = (0, 1.3, 13) if panel.chart.display.narrow else (-0.43, 0.55, 16)
    markup = f"<b>{literal(name)}</b><br>{literal(caption)}"
    panel.note(markup, x, y, size=size, paper=True, xanchor="left", yanchor="middle", align="left")
