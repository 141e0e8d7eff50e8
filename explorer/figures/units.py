"""The feed-forward network's hidden units as a curve."""

from collections.abc import Sequence

from explorer.figures.chart import Chart, literal
from explorer.figures.style import GREY, Display, Vector, tint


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
    common = {
        "mode": "lines",
        "fill": "tozeroy",
        "x0": 1,
        "dx": 1,
        "meta": {"points": [links[unit] for unit in order]},
    }
    hover = {
        "customdata": numbers,
        "hovertemplate": "#%{customdata}: %{y:.3f}<extra></extra>",
    }
    panel.add(
        "scatter",
        name=literal(names[0]),
        y=sorted_before,
        line={"color": GREY, "width": 1.5},
        fillcolor=tint(GREY, 0.15),
        **common,
        **hover,
    )
    panel.add(
        "scatter",
        name=literal(names[1]),
        y=sorted_after,
        line={"color": colour, "width": 4},
        fillcolor=tint(colour, 0.6),
        **common,
        **hover,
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
