"""One query's scores, their weights, the weighted values, and their sum."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Vector
from explorer.figures.base.chart import Axis, Chart, Panel, literal
from explorer.figures.base.drawing import Words
from explorer.figures.base.style import GREY, INK, KEY, VALUE, Display, number, tint
from explorer.figures.charts.heatmaps import Scale, cells

ROWS = (0.24, 0.93)  # of the chart's height


class Match(NamedTuple):
    """One key's way from its score to its part of the sum. The keys that are left out share one."""

    score: float | None
    weight: float
    part: Vector  # weight × value


def scores_to_sum(
    display: Display, keys: Axis, matches: Sequence[Match], total: Vector, words: Words, colour: str
) -> Chart:
    """A row for each key, in three panels. A fourth, under the values, holds their sum."""
    chart = Chart(display)
    size, count = (13, 8) if display.narrow else (19, 16)
    panels = [chart.panel((n * 0.345, n * 0.345 + 0.31), ROWS) for n in range(3)]
    for panel, name, ink in zip(panels, ("score", "weight", "value"), (KEY, colour, VALUE), strict=True):
        title = f"<b>{literal(words[name])}</b><br>{literal(words[f'{name}_how'])}"
        panel.note(title, 0, 1, ink, size, paper=True, xanchor="left", yanchor="bottom", align="left")
        panel.label(panel.y, keys._replace(title=""), size=22)
        panel.x["visible"] = False
    for panel in panels[1:]:
        panel.unlabel(panel.y)
    _bars(panels[0], [match.score for match in matches], keys, KEY, 1, size)
    _bars(panels[1], [match.weight for match in matches], keys, colour, 2, size)
    panels[1].x["range"] = [0, 1.6]  # a whole weight of 1, and its number

    parts = np.stack([match.part[:count] for match in matches])
    scale = Scale.around(VALUE, words["value"], parts, total[:count])
    look = scale.settings() | {"showscale": False, "hovertemplate": "%{z:.3f}<extra></extra>", "xgap": 1}
    panels[2].add("heatmap", z=cells(parts), ygap=chart.px(8), meta={"rows": list(keys.links)}, **look)
    below = chart.panel((0.69, 1), (0, 0.11))
    below.add("heatmap", z=cells(total[None, :count]), **look)
    below.x["visible"] = below.y["visible"] = False
    below.shape("rect", (-0.5, parts.shape[1] - 0.5), (-0.5, 0.5), VALUE, 3)
    below.note(f"<b>↓ {literal(words['add'])}</b>", 0.5, 1.2, VALUE, size, paper=True, yanchor="bottom")
    below.note(f"<b>{literal(words['sum'])}</b>", -0.04, 0.5, INK, size + 2, paper=True, xanchor="right")
    return chart


def _bars(
    panel: Panel, values: Sequence[float | None], keys: Axis, colour: str, digits: int, size: int
) -> None:
    """Draw a bar for each value, with its number. The marked key's is the strongest."""
    lengths = [value if value is not None and math.isfinite(value) else 0.0 for value in values]
    fills = [
        tint(colour if length >= 0 else GREY, 1 if n == keys.marked else 0.55)
        for n, length in enumerate(lengths)
    ]
    panel.add(
        "bar",
        orientation="h",
        x=lengths,
        y=list(range(len(values))),
        width=0.6,
        marker={"color": fills},
        text=["" if value is None else number(value, digits) for value in values],
        textposition="outside",
        textfont={"size": panel.chart.px(size)},
        constraintext="none",
        cliponaxis=False,
        hoverinfo="none",
        meta={"rows": list(keys.links)},
    )
    low, high = min(0, *lengths), max(0, *lengths)
    room = (0.9 if panel.chart.display.narrow else 0.35) * (high - low or 1)  # for the numbers
    panel.x["range"] = [low - room * (low < 0), high + room]
