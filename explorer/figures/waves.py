"""The sine waves of the positional encoding."""

from collections.abc import Mapping

from explorer.figures.chart import Axis, Chart
from explorer.figures.style import GREY, Display, number, tint
from explorer.model.axes import Vector


def sine_waves(
    display: Display, tokens: Axis, curves: Mapping[str, Vector], per_token: int, colour: str
) -> Chart:
    """Each curve has `per_token` samples from one position to the next."""
    chart, cursor = Chart(display), tokens.marked or 0
    panel = chart.panel()
    for row, curve in enumerate(curves.values()):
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
            yshift=-18 if values[cursor] > 0.5 else 22,
        )
    panel.shape("line", (cursor, cursor), (-0.5, len(curves) - 0.5), GREY, 2, dash="dot")
    panel.label(panel.x, tokens)
    panel.label(panel.y, Axis(list(curves)), size=15)
    return chart
