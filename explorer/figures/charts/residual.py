"""The residual sum value by value, beside the path that goes round the sublayer."""

from collections.abc import Sequence

from explorer.arrays import Matrix
from explorer.figures.base.board import Board
from explorer.figures.base.chart import Axis, Chart, literal
from explorer.figures.base.drawing import Words
from explorer.figures.base.style import GREY, INK, OUTPUT, Display, bracketed, tint

ROW = 120  # the height of each row, on the board


def residual(
    display: Display,
    rows: Matrix,
    dimensions: Axis,
    numbers: Sequence[str],
    words: Words,
    colour: str,
    connected: bool,
) -> Chart:
    """Return the chart of the `rows`: input, correction and sum. The marked column gets the `numbers`."""
    chart, split = Chart(display), 0.36 if display.narrow else 0.3
    chart.phone_height = 420
    _path(Board(chart.panel((0, split - 0.02)), 200, 3 * ROW), words, colour, connected, display.narrow)
    low, high = min(float(rows.min()), 0), max(float(rows.max()), 0)
    room = 0.3 * (high - low) or 1
    marked = dimensions.marked or 0
    for n, (name, ink) in enumerate((("input", GREY), ("correction", OUTPUT), ("sum", colour))):
        panel, values = chart.panel((split, 1), (max(0, 1 - (n + 1) / 3), 1 - n / 3)), rows[n].tolist()
        panel.add(
            "bar",
            name=literal(words[name]),
            x=list(range(len(values))),
            y=values,
            marker={"color": [tint(ink, 1 if at == marked else 0.55) for at in range(len(values))]},
            hovertemplate=f"{literal(words[name])}: %{{y:.3f}}<extra></extra>",
            meta={"points": list(dimensions.links)},
        )
        panel.shape("rect", (marked - 0.5, marked + 0.5), (low - room / 4, high), tint(GREY, 0.5), 1)
        written = bracketed(numbers[n]) if n == 1 else numbers[n]
        sign = ("", "+ ", "= ")[n] if connected else ""
        panel.note(f"<b>{sign}{written}</b>", marked, high + room / 2, ink, 19)
        panel.label(panel.x, dimensions, size=13)
        panel.x["range"] = [-1.2, len(values) + 0.4]  # room for the numbers
        panel.y |= {"range": [low - room / 4, high + room], "zeroline": True, "showticklabels": False}
        if n < 2:
            panel.unlabel(panel.x)
    return chart


def _path(board: Board, words: Words, colour: str, connected: bool, narrow: bool) -> None:
    x, size = 118, 12 if narrow else 16
    top, middle, bottom = (ROW * (n + 0.55) for n in range(3))
    board.text((x, top - 4), words["input"], size + 2, GREY, bold=True)
    board.arrow((x, top + 12), (x, middle - 60))
    board.box((x - 76, middle - 58), (152, 44), OUTPUT, 0.14)
    board.text(
        (x, middle - 36),
        words["sublayer"] if narrow else words["sublayer"].replace("-\n", "-"),
        size - 1,
        bold=True,
    )
    board.text((x, middle + 4), words["correction"], size + 2, OUTPUT, bold=True)
    board.arrow((x, middle + 20), (x, bottom - 62), colour=OUTPUT)
    board.text((x, bottom + 4), words["sum"], size + 2, colour, bold=True)
    board.arrow((x, bottom - 33), (x, bottom - 10), colour=colour)
    if connected:
        board.arrow((x, top + 30), (26, top + 30), (26, bottom - 47), (x - 17, bottom - 47), width=5)
        board.text((9, middle - 8), words["round"], size - 1, GREY, textangle=-90)
    board.text((x, bottom - 48), "⊕" if connected else "↓", 30, INK)
