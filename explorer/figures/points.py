"""Vectors as labelled points: a map of words, and one word's senses layer by layer."""

from collections.abc import Sequence
from typing import NamedTuple

from jaxtyping import Float
from torch import Tensor

from explorer.figures.chart import Axis, Chart, Panel, literal
from explorer.figures.heatmaps import write
from explorer.figures.style import GREY, INK, Display, text_width, tint

Points = Float[Tensor, "point 2"]
LABEL_HEIGHT, DOT = 19, 7


class Group(NamedTuple):
    name: str
    colour: str
    symbol: str
    members: Sequence[int]
    leads: bool = False  # it is larger, and gets its labels first


def word_map(display: Display, points: Points, labels: Sequence[str], groups: Sequence[Group]) -> Chart:
    chart = Chart(display)
    chart.phone_height = 460
    panel = chart.panel()
    _frame(panel, points, 0.08)
    _dots(panel, points, labels, groups, 11)
    _label(panel, points, labels, groups, (display.width - 16, 400 if display.narrow else 320))
    return chart


def parting(
    display: Display,
    depths: Float[Tensor, "depth point 2"],
    copies: Axis,
    labels: Sequence[str],
    sentences: Sequence[str],
    groups: Sequence[Group],
) -> Chart:
    """Every depth small, in a row, and the marked one large below. All have the same scale."""
    chart, chosen = Chart(display), copies.marked or 0
    chart.layout["showlegend"] = True
    chart.phone_height = 560
    large = chart.panel(y=(0, 0.68))
    _frame(large, depths, 0.1)
    _dots(large, depths[chosen], sentences, groups, 13)
    _label(large, depths[chosen], labels, groups, (display.width - 16, 320 if display.narrow else 215))
    pitch = 1.02 / len(depths)
    for n, points in enumerate(depths):
        small = chart.panel((n * pitch, min(1, (n + 1) * pitch - 0.02)), (0.72, 0.92))
        _frame(small, depths, 0.12, INK if n == chosen else "")
        _dots(small, points, sentences, groups, 6, copies.links[n])
        size = 14 if display.width / len(depths) > 80 else 10
        small.note(literal(copies.labels[n]), 0.5, 1, size=size, paper=True, yanchor="bottom")
    return chart


def _frame(panel: Panel, points: Float[Tensor, "... 2"], margin: float, outline: str = "") -> None:
    for side, values in zip((panel.x, panel.y), points.flatten(0, -2).T, strict=True):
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
                "size": panel.chart.px(size * (1.6 if group.leads else 1)),
            },
            customdata=[literal(names[n][:60]) for n in group.members],
            hovertemplate="%{customdata}<extra></extra>",
            meta={"all": link},
        )


def _label(
    panel: Panel, points: Points, labels: Sequence[str], groups: Sequence[Group], room: tuple[float, float]
) -> None:
    """Each label takes a free place beside its point. One that finds none is left to the pointer."""
    (left, right), (bottom, top) = panel.x["range"], panel.y["range"]
    unit = (right - left) / room[0], (top - bottom) / room[1]
    pixels = [((x - left) / unit[0], (y - bottom) / unit[1]) for x, y in points.tolist()]
    taken = [(x, y, 1.4 * DOT, 1.4 * DOT) for x, y in pixels]
    for group in sorted(groups, key=lambda group: not group.leads):
        size, writing = 18 if group.leads else 15, []
        for n in group.members:
            (x, y), width = pixels[n], text_width(labels[n], size)
            reach = width / 2 + DOT + 5 * group.leads + 2, LABEL_HEIGHT / 2 + DOT + 4 * group.leads
            places = [(x + reach[0], y), (x - reach[0], y), (x, y + reach[1]), (x, y - reach[1])]
            inside = [at for at in places if width / 2 < at[0] < room[0] - width / 2]
            free = [
                at for at in inside if not any(_overlap((*at, width, LABEL_HEIGHT), box) for box in taken)
            ]
            for at in (free or inside * group.leads)[:1]:
                taken.append((*at, width, LABEL_HEIGHT))
                text = f"<b>{literal(labels[n])}</b>" if group.leads else literal(labels[n])
                writing.append((left + at[0] * unit[0], bottom + at[1] * unit[1], text, group.colour))
        if writing:
            write(panel, writing, size)
            panel.chart.traces[-1]["showlegend"] = False


def _overlap(one: Sequence[float], other: Sequence[float]) -> bool:
    """Each is a centre, a width and a height."""
    return all(abs(one[n] - other[n]) < (one[n + 2] + other[n + 2]) / 2 for n in (0, 1))
