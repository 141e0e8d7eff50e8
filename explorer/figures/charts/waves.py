"""The sine waves of the positional encoding."""

from collections.abc import Mapping

from explorer.arrays import Vector
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import GREY, Display, number, tint


def sine_waves(
    display: Display, tokens: Axis, curves: Mapping[str, Vector], per_token: int, colour: str
) -> Chart:
    """Return a chart of the curves, which have `per_token` samples from one position to the next."""
    chart, cursor = Chart(display), tokens.marked or 0
    panel = chart.panel()
    places = list(range(len(tokens.labels)))
    heights = [(row - 0.36 * curve).tolist() for row, curve in enumerate(curves.values())]
    values = [curve[::per_token].tolist() for curve in curves.values()]
    # All the waves are one line with gaps, since each trace takes Plotly a while.
    panel.add(
        "scatter",
        mode="lines",
        x=[n / per_token for wave in heights for n in range(len(wave) + 1)],
        y=[height for wave in heights for height in (*wave, None)],
        line={"color": tint(colour, 0.55), "width": 3},
        hoverinfo="skip",
    )
    sizes = [chart.px(16 if n == cursor else 8) for n in places]
    panel.add(
        "scatter",
        mode="markers",
        x=places * len(curves),
        y=[height for wave in heights for height in wave[::per_token]],
        customdata=[value for wave in values for value in wave],
        marker={"color": colour, "size": sizes * len(curves), "opacity": 1, "line": {"width": 0}},
        hovertemplate="%{customdata:.3f}<extra></extra>",
        meta={"points": list(tokens.links) * len(curves)},
    )
    is_near_the_end = cursor + 0.5 > 0.7 * len(places)  # a number to its right would leave the picture
    for row, wave in enumerate(values):
        panel.shape("line", (-0.5, len(places) - 0.5), (row, row), tint(GREY, 0.35), 1)
        panel.note(
            f"<b>{number(wave[cursor])}</b>",
            cursor,
            heights[row][cursor * per_token],
            size=17,
            xanchor="right" if is_near_the_end else "left",
            xshift=-6 if is_near_the_end else 6,
            yshift=-18 if wave[cursor] > 0.5 else 22,
        )
    panel.shape("line", (cursor, cursor), (-0.5, len(curves) - 0.5), GREY, 2, dash="dot")
    panel.label(panel.x, tokens)
    panel.label(panel.y, Axis(list(curves)), size=15)
    return chart
