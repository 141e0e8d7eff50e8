"""Horizontal bars, one row for each token."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from explorer.figures.base.chart import Axis, Chart, Panel, literal
from explorer.figures.base.style import GREY, INK, Display, number, text_width, tint

PATTERNS = ("", "/", ".", "x")  # series differ by more than colour


class Series(NamedTuple):
    name: str
    values: Sequence[float]
    colour: str
    written: Callable[[float], str] = number
    span: tuple[float, float] | None = None  # a fixed axis, such as 0 to 1
    texts: Sequence[str] = ()  # written instead of the values
    base: float = 0  # where the bars start


def bars(display: Display, rows: Axis, *series: Series, axis_title: str = "") -> Chart:
    """Return a bar chart in which the series share each row."""
    chart = Chart(display)
    chart.layout["showlegend"] = len(series) > 1
    chart.phone_height = max(320, 26 * len(rows.labels) * len(series) + 120)
    panel = chart.panel()
    _draw(panel, rows, series)
    panel.name(panel.x, axis_title)
    return chart


def bar_panels(display: Display, rows: Axis, *series: Series) -> Chart:
    """Return a bar chart with a panel for each series."""
    chart = Chart(display)
    names, colours = [one.name for one in series], [one.colour for one in series]
    panels = chart.panels(names, colours=colours, height=40 + 20 * max(4, len(rows.labels)))
    for panel, one in zip(panels, series, strict=True):
        _draw(panel, rows, [one])
        if not panel.leftmost:
            panel.unlabel(panel.y)
    return chart


def one_into_another(
    display: Display, rows: Axis, source: Series, result: Series, title: str, step: str
) -> Chart:
    """Return two series side by side, on a phone too. The result is the first trace, and the first panel."""
    chart, size = Chart(display), 16 if display.narrow else 22
    right, left = chart.panel((0.54, 1), (0, 0.84)), chart.panel((0, 0.42), (0, 0.84))
    for panel, series in ((right, result), (left, source)):
        _draw(panel, rows, [series], size - 2)
        panel.label(panel.y, rows, size=size)
        panel.note(
            f"<b>{literal(series.name)}</b>",
            0,
            1,
            series.colour,
            size,
            True,
            xanchor="left",
            yanchor="bottom",
        )
    right.unlabel(right.y)
    left.note(literal(step), 1.15, 1, GREY, size - 2, True, xanchor="right", yanchor="bottom")
    middle, on_paper = 0.35 if display.narrow else 0.45, {"xref": "paper", "yref": "paper"}
    left.note(
        literal(title), middle, 0.98, INK, size + 4, False, xanchor="center", yanchor="bottom", **on_paper
    )
    return chart


def paired_panels(display: Display, panels: Mapping[str, tuple[Axis, Sequence[Series]]]) -> Chart:
    """Return a bar chart whose panels have the same series, but each its own rows."""
    chart = Chart(display)
    chart.layout["showlegend"] = True
    span = span_of(*(one.values for _, series in panels.values() for one in series))
    most = max(len(rows.labels) for rows, _ in panels.values())
    for panel, name in zip(chart.panels([""] * len(panels), 0.16, height=260), panels, strict=True):
        rows, series = panels[name]
        _draw(panel, rows, [one._replace(span=span) for one in series])
        panel.label(panel.y, rows, slots=most)
        panel.note(f"<b>{literal(name)}</b>", 0.6, 0.02, size=26, paper=True)
    for trace in chart.traces:
        trace["showlegend"] = trace["xaxis"] == "x"
    return chart


def span_of(*series: Sequence[float]) -> tuple[float, float]:
    finite = [value for values in series for value in values if math.isfinite(value)]
    return min([0, *finite]), max([0, *finite])


def _draw(panel: Panel, rows: Axis, series: Sequence[Series], size: int = 16) -> None:
    crowded = len(rows.labels) * len(series) > 16
    for pattern, one in zip(PATTERNS, series, strict=False):
        strength = [1 if rows.marked in (None, n) else 0.5 for n in range(len(rows.labels))]
        panel.add(
            "bar",
            orientation="h",
            name=literal(one.name),
            y=list(range(len(one.values))),
            x=[value - one.base if math.isfinite(value) else 0 for value in one.values],
            text=list(map(literal, one.texts or map(one.written, one.values))),
            textposition="outside",
            textfont={"size": panel.chart.px(13 if crowded else size), "color": INK},
            constraintext="none",
            cliponaxis=False,
            marker={
                "color": [tint(one.colour, s) for s in strength],
                "cornerradius": 3,
                "pattern": {"shape": pattern, "fillmode": "overlay"},
            },
            customdata=list(map(literal, rows.labels)),
            hovertemplate="<b>%{customdata}</b>: %{text}<extra></extra>",
            meta={"points": list(rows.links)},
        )
    low, high = series[0].span or span_of(*([value - one.base for value in one.values] for one in series))
    share = panel.x["domain"][1] - panel.x["domain"][0]
    # Leave room at the ends for the writing.
    texts = (text for one in series for text in one.texts or map(one.written, one.values))
    writing = max((text_width(text, size) for text in texts), default=0) + 8
    width = share * (panel.chart.display.width - 130)
    room = ((high - low) or 1) * writing / max(width - writing * (2 if low < 0 else 1), 30)
    panel.x |= {
        "range": [low - (room if low < 0 else 0), high + room],
        "zeroline": True,
        "showticklabels": False,
    }
    panel.label(panel.y, rows, slots=4)
