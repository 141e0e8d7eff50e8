"""Loss and scores over the course of training."""

import math
from collections.abc import Mapping, Sequence

from explorer.figures.base import tables
from explorer.figures.base.chart import Panel, literal
from explorer.figures.base.style import INK, OUTPUT

MOST_TICKS = 3  # all that fit level in a narrow panel

Curves = Mapping[str, Sequence[tuple[int, float]]]  # by name: each step, and the value there


def learning_curve(panel: Panel, curves: Curves, cursor: int, last: int) -> None:
    """Draws curves on a log axis of steps, where step 0 sits at the left edge."""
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
    top = max((value for points in curves.values() for _, value in points), default=1) or 1
    at = math.log10(max(cursor, 1))
    panel.shape("line", (at, at), (0, top), INK, 2)
    digits = len(str(last))
    powers = range(0, digits, math.ceil(digits / MOST_TICKS))
    panel.x |= {
        "range": [-0.05, math.log10(max(last, 2)) + 0.05],
        "tickvals": list(powers),
        "ticktext": [f"{10**n:,}" for n in powers],
    }
    panel.y |= {"showgrid": True, "rangemode": "tozero", "nticks": 4}


def curves_table(curves: Curves, steps_title: str) -> tables.LazyTable:
    """Return a table with a row for each step at which any curve has a point."""
    steps = sorted({step for points in curves.values() for step, _ in points})
    by_step = {name: dict(points) for name, points in curves.items()}
    columns = {name: [values.get(step, math.nan) for step in steps] for name, values in by_step.items()}
    return lambda: tables.columns(steps, columns, steps_title)
