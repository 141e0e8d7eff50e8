"""Vectors as labelled points: a map of words, and one word's senses layer by layer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jaxtyping import Float

from explorer.arrays import Array
from explorer.figures.base.chart import Axis, Chart, Panel, literal
from explorer.figures.base.style import GREY, INK, KEY, Display, Json, text_width, tint
from explorer.figures.charts.heatmaps import write

Points = Float[Array, "point 2"]
Pixel = tuple[float, float]
LABEL_HEIGHT, DOT = 19, 7
MOST_LARGE, MOST_NAMED = 12, 30  # points of a leading group
RINGS = 10
DIRECTIONS = (1, 0), (-1, 0), (0, 1), (0, -1), (0.8, 0.8), (-0.8, 0.8), (0.8, -0.8), (-0.8, -0.8)


class Group(NamedTuple):
    name: str
    colour: str
    symbol: str
    members: Sequence[int]
    leads: bool = False  # it gets its labels first, and is larger unless it has many points


def word_map(
    display: Display, points: Points, labels: Sequence[str], groups: Sequence[Group], pair: Sequence[int]
) -> Chart:
    """Return the map, with a line that joins a `pair` of its points."""
    chart = Chart(display)
    panel = chart.panel()
    _frame(panel, points, 0.08)
    if pair:
        across, down = points[list(pair)].T.tolist()
        panel.add("scatter", mode="lines+markers", x=across, y=down, hoverinfo="skip", **_highlight(chart))
    _dots(panel, points, labels, groups, 11)
    _label(panel, points, labels, groups, (354, 330) if display.narrow else (720, 370))
    return chart


def parting(
    display: Display,
    depths: Float[Array, "depth point 2"],
    copies: Axis,
    labels: Sequence[str],
    sentences: Sequence[str],
    groups: Sequence[Group],
    word: str,
) -> Chart:
    """Return every depth small, in a row, and the marked one large below. All have the same scale."""
    chart, chosen = Chart(display), copies.marked or 0
    chart.layout["showlegend"] = True
    chart.layout["legend"]["title"] = {"text": f"<b>{literal(word)}</b>", "font": {"size": chart.px(17)}}
    large = chart.panel(y=(0, 0.68))
    _frame(large, depths, 0.1)
    _dots(large, depths[chosen], sentences, groups, 13)
    _label(large, depths[chosen], labels, groups, (354, 200) if display.narrow else (720, 240))
    pitch = 1.02 / len(depths)
    for n, points in enumerate(depths):
        small = chart.panel((n * pitch, min(1, (n + 1) * pitch - 0.02)), (0.72, 0.91))
        _frame(small, depths, 0.12, INK if n == chosen else "")
        _dots(small, points, sentences, groups, 6, copies.links[n])
        size = 15 if display.width / len(depths) > 80 else 10
        small.note(literal(copies.labels[n]), 0.5, 1, size=size, paper=True, yanchor="bottom")
    return chart


def _highlight(chart: Chart) -> Json:
    colour = tint(KEY, 0.3)
    return {
        "line": {"color": colour, "width": chart.px(12)},
        "marker": {"color": colour, "size": chart.px(30)},
    }


def _frame(panel: Panel, points: Float[Array, "... 2"], margin: float, outline: str = "") -> None:
    for side, values in zip((panel.x, panel.y), points.reshape(-1, 2).T, strict=True):
        low, high = float(values.min()), float(values.max())
        room = margin * (high - low) or 1
        side |= {"visible": False, "range": [low - room, high + room]}
    panel.shape("rect", panel.x["range"], panel.y["range"], outline or tint(GREY, 0.4), 2.5 if outline else 1)


def _dots(
    panel: Panel, points: Points, names: Sequence[str], groups: Sequence[Group], size: int, link: str = ""
) -> None:
    for group in groups:
        across, down = points[list(group.members)].T.tolist()
        panel.add(
            "scatter",
            mode="markers",
            name=literal(group.name),
            showlegend=panel.xref == "x",
            x=across,
            y=down,
            marker={
                "color": group.colour,
                "symbol": group.symbol,
                "size": panel.chart.px(size * (1.6 if _is_large(group) else 1)),
            },
            customdata=[literal(names[n][:60]) for n in group.members],
            hovertemplate="%{customdata}<extra></extra>",
            meta={"all": link},
        )


def _label(
    panel: Panel, points: Points, labels: Sequence[str], groups: Sequence[Group], room: tuple[float, float]
) -> None:
    """Writes each label in a free place beside its point. One that finds none is left to the pointer.

    A leading group's labels may stand further off, at the end of a line.
    """
    (left, right), (bottom, top) = panel.x["range"], panel.y["range"]
    unit = (right - left) / room[0], (top - bottom) / room[1]
    pixels = [((x - left) / unit[0], (y - bottom) / unit[1]) for x, y in points.tolist()]
    named = {n for group in groups for n in group.members[: MOST_NAMED if group.leads else None]}
    taken = [(*pixels[n], 1.4 * DOT, 1.4 * DOT) for n in named]
    for group in sorted(groups, key=lambda group: not group.leads):
        size, writing = 18 if _is_large(group) else 15, []
        for n in (n for n in group.members if n in named):
            width = text_width(labels[n], size)
            for ring, at in _places(pixels[n], width, group):
                box = (*at, width, LABEL_HEIGHT)
                is_inside = width / 2 < at[0] < room[0] - width / 2 and 0 < at[1] < room[1]
                if is_inside and not any(_overlap(box, other) for other in taken):
                    taken.append(box)
                    x, y = left + at[0] * unit[0], bottom + at[1] * unit[1]
                    text = f"<b>{literal(labels[n])}</b>" if group.leads else literal(labels[n])
                    writing.append((x, y, text, group.colour))
                    if ring:
                        start = points[n].tolist()
                        panel.shape("line", (start[0], x), (start[1], y), tint(group.colour, 0.3), 1)
                    break
        if writing:
            write(panel, writing, size)
            panel.chart.traces[-1]["showlegend"] = False


def _places(point: Pixel, width: float, group: Group) -> Iterator[tuple[int, Pixel]]:
    """Yield centres for a label, the nearest first, each with the number of its ring around the point."""
    gap = DOT + 2 + 4 * _is_large(group)
    for ring in range(RINGS if group.leads else 1):
        across, down = (half + gap + ring * LABEL_HEIGHT for half in (width / 2, LABEL_HEIGHT / 2))
        for x, y in DIRECTIONS:
            yield ring, (point[0] + x * across, point[1] + y * down)


def _is_large(group: Group) -> bool:
    return group.leads and len(group.members) <= MOST_LARGE


def _overlap(one: Sequence[float], other: Sequence[float]) -> bool:
    """Whether two boxes overlap. Each is a centre, a width and a height."""
    return 2 * abs(one[0] - other[0]) < one[2] + other[2] and 2 * abs(one[1] - other[1]) < one[3] + other[3]
