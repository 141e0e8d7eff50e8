"""The feed-forward network's hidden units as a curve."""

from collections.abc import Sequence

from explorer.figures.chart import Chart, literal
from explorer.figures.style import GREY, Display, tint
from explorer.model.axes import Vector


def sorted_units(
    display: Display,
    before: Vector,
    after: Vector,
    names: Sequence[str],
    marked: int,
    links: Sequence[str],
    colour: str,
) -> Chart:
    """Hidden units from the most excited to the least. `names`: before, after, and the two axes."""
    chart = Chart(display)
    chart.layout |= {"showlegend": True, "hovermode": "x"}
    panel = chart.panel()
    order = before.argsort(descending=True).tolist()
    numbers = [unit + 1 for unit in order]
    sorted_before, sorted_after = before[order].tolist(), after[order].tolist()
    curves = (sorted_before, GREY, 1.5, 0.15), (sorted_after, colour, 4, 0.6)
    for name, (values, ink, width, opacity) in zip(names, curves, strict=False):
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
    panel.name(panel.x, names[2])
    panel.name(panel.y, names[3])
    panel.y["showgrid"] = True
    chart.rows = [["#", *names[:2]], *zip(numbers, sorted_before, sorted_after, strict=True)]
    return chart
