"""A Plotly figure of one or more panels. Plain dicts are far quicker than its validated objects."""

import html
from collections.abc import Sequence
from typing import Any, NamedTuple

from explorer.figures.base.margins import fit_margins, stack
from explorer.figures.base.style import (
    FONT,
    GREY,
    INK,
    PAPER,
    SMALL_SIZE,
    TAG,
    TOKEN_SIZE,
    Display,
    Json,
    tint,
)


def literal(text: str) -> str:
    """Plotly reads tags, entities, LaTeX and templates in its labels. This shows them as typed."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


class Axis(NamedTuple):
    """Labelled rows or columns. Each sits at its index, so equal or numeric labels never merge."""

    labels: Sequence[str]
    title: str = ""
    colour: str = INK
    links: Sequence[str] = ()  # what a click on each changes in the view
    marked: int | None = None
    keys: Sequence[str] = ()  # for the marks of a drawing
    colours: Sequence[str] = ()  # of each label, where some differ from the axis's

    def colour_of(self, n: int) -> str:
        return self.colours[n] if self.colours else self.colour

    def only(self, shown: Sequence[int]) -> "Axis":
        labels, links, keys, colours = (
            [one[n] for n in shown if one] for one in (self.labels, self.links, self.keys, self.colours)
        )
        marked = shown.index(self.marked) if self.marked in shown else None
        return Axis(labels, self.title, self.colour, links, marked, keys, colours)

    def within(self, shown: range) -> "Axis":
        """A window, whose title says where it is."""
        span = f" ({shown.start + 1}–{shown.stop} / {len(self.labels)})"
        return self.only(shown)._replace(title=self.title + span * (len(shown) < len(self.labels)))


class Chart:
    def __init__(self, display: Display) -> None:
        self.display = display
        self.phone_height = 400
        self.traces: list[Json] = []
        self.stacked: list[Panel] = []  # on a phone, equal panels from the top down
        self.layout: Json = {
            "template": {},
            "font": {"family": FONT, "color": INK, "size": self.px(SMALL_SIZE)},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "hoverlabel": {"bgcolor": TAG, "font": {"color": PAPER, "size": self.px(16)}},
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
                "itemclick": False,
                "itemdoubleclick": False,
            },
            "showlegend": False,
            "dragmode": False,
            "annotations": [],
            "shapes": [],
        }

    def px(self, size: float) -> int:
        return round(size * self.display.scale)

    def panel(
        self,
        x: tuple[float, float] = (0, 1),
        y: tuple[float, float] = (0, 1),
        title: str = "",
        colour: str = INK,
    ) -> "Panel":
        return Panel(self, x, y, title, colour)

    def panels(
        self, titles: Sequence[str], gap: float = 0.04, colours: Sequence[str] = (), height: int = 330
    ) -> list["Panel"]:
        """Equal panels in a row, or on a phone in a column, each `height` tall with its labels."""
        named = list(zip(titles, colours or [INK] * len(titles), strict=True))
        if self.display.narrow:
            self.phone_height = height * len(named) + 80
            self.stacked = [self.panel(title=title, colour=colour) for title, colour in named]
            return self.stacked
        size = (1 - gap * (len(named) - 1)) / len(named)
        return [
            self.panel((n * (size + gap), min(1, n * (size + gap) + size)), (0, 1), title, colour)
            for n, (title, colour) in enumerate(named)
        ]

    def spec(self) -> Json:
        fit_margins(self.layout, self.traces, self.display)
        if self.stacked:
            stack(
                self.layout, [(panel.x, panel.y) for panel in self.stacked], self.phone_height, self.display
            )
        return {"data": self.traces, "layout": self.layout}


class Panel:
    """One pair of axes."""

    def __init__(
        self, chart: Chart, x: tuple[float, float], y: tuple[float, float], title: str, colour: str
    ) -> None:
        count = sum(name.startswith("xaxis") for name in chart.layout)
        suffix = str(count + 1) if count else ""
        self.chart, self.title = chart, title
        self.leftmost = x[0] == 0
        self.xref, self.yref = f"x{suffix}", f"y{suffix}"
        plain = {
            "showgrid": False,
            "zeroline": False,
            "fixedrange": True,
            "ticks": "",
            "ticklabelstandoff": 5,
            "ticklabeloverflow": "allow",  # the margins have room, and Plotly's own check is slow
            "zerolinecolor": GREY,
            "gridcolor": tint(GREY, 0.2),
        }
        self.x: Json = plain | {"domain": list(x), "anchor": self.yref}
        self.y: Json = plain | {"domain": list(y), "anchor": self.xref}
        chart.layout |= {f"xaxis{suffix}": self.x, f"yaxis{suffix}": self.y}
        if title:
            self.note(f"<b>{literal(title)}</b>", 0.5, 1, colour, 16, paper=True, yanchor="bottom")

    def add(self, kind: str, **trace: Any) -> None:
        self.chart.traces.append({"type": kind, "xaxis": self.xref, "yaxis": self.yref, **trace})

    def note(
        self,
        markup: str,
        x: float,
        y: float,
        colour: str = INK,
        size: int = SMALL_SIZE,
        paper: bool = False,
        **more: Any,
    ) -> None:
        where = " domain" if paper else ""
        font = {"size": self.chart.px(size), "color": colour}
        note = {
            "text": markup,
            "x": x,
            "y": y,
            "xref": self.xref + where,
            "yref": self.yref + where,
            "showarrow": False,
            "font": font,
        }
        self.chart.layout["annotations"].append(note | more)

    def shape(
        self,
        kind: str,
        x: tuple[float, float],
        y: tuple[float, float],
        colour: str = INK,
        width: float = 2,
        **line: Any,
    ) -> None:
        box = {"x0": x[0], "x1": x[1], "y0": y[0], "y1": y[1], "xref": self.xref, "yref": self.yref}
        self.chart.layout["shapes"].append(
            {"type": kind, **box, "line": {"color": colour, "width": width, **line}}
        )

    def name(self, side: Json, title: str, colour: str = INK) -> None:
        side["title"] = {
            "text": literal(title),
            "font": {"size": self.chart.px(SMALL_SIZE), "color": colour},
            "standoff": 8,
        }

    def label(self, side: Json, axis: Axis, slots: int = 0, size: int = TOKEN_SIZE) -> None:
        """`slots` reserves room for labels still to come, so that cells keep their size."""
        count = max(slots, len(axis.labels))
        crowded, largest = (11, 16) if self.chart.display.narrow else (16, size)
        size = min(size, 13 if count > crowded else largest)
        text = [
            f"<b>{literal(label)}</b>" if n == axis.marked else literal(label)
            for n, label in enumerate(axis.labels)
        ]
        for n in (n for n in range(len(text)) if axis.colour_of(n) != axis.colour):
            text[n] = f'<span style="color:{axis.colour_of(n)}">{text[n]}</span>'
        side |= {
            "tickmode": "array",
            "tickvals": list(range(len(text))),
            "ticktext": text,
            "tickfont": {"size": self.chart.px(size)},
        }
        side["range"] = [count - 0.5, -0.5] if side is self.y else [-0.5, count - 0.5]
        self.name(side, axis.title, axis.colour)

    def unlabel(self, *sides: Json) -> None:
        for side in sides:
            side |= {"showticklabels": False, "title": {"text": ""}}
