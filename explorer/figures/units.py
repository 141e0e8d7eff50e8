"""The feed-forward network's hidden units as a curve."""

from collections.abc import Sequence

from explorer.figures.chart import Chart, literal
from explorer.figures.drawing import Words
from explorer.figures.style import GREY, Display, Json, tint
from explorer.model.axes import Vector


def sorted_units(
    display: Display,
    before: Vector,
    after: Vector,
    words: Words,
    marked: int,
    links: Sequence[str],
    colour: str,
) -> Chart:
    """Hidden units from the most excited to the least."""
    chart = Chart(display)
    chart.layout |= {"showlegend": True, "hovermode": "x"}
    panel = chart.panel()
    order = before.argsort(descending=True).tolist()
    numbers = [unit + 1 for unit in order]
    sorted_before, sorted_after = before[order].tolist(), after[order].tolist()
    curves = (sorted_before, GREY, 1.5, 0.15), (sorted_after, colour, 4, 0.6)
    for name, (values, ink, width, opacity) in zip((words["before"], words["after"]), curves, strict=True):
        panel.add(
            "scatter",
            name=literal(name),
            mode="lines",
            x0=1,
            dx=1,
            y=values,
            line={"color": ink, "width": width},
            fill="tozeroy",
            fillcolor=tint(ink, opacity),
            customdata=numbers,
            hovertemplate="#%{customdata}: %{y:.3f}<extra></extra>",
            meta={"points": [links[unit] for unit in order]},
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
    active = int((before > 0).sum())
    leans: Json = (
        {"xanchor": "left", "ax": 30} if 2 * active < len(before) else {"xanchor": "right", "ax": -30}
    )
    panel.note(
        literal(words["active"]), active, 0, colour, 17, showarrow=True, ay=-34, arrowcolor=GREY, **leans
    )
    panel.name(panel.x, words["across"])
    panel.name(panel.y, words["up"])
    panel.y["showgrid"] = True
    return chart
