"""Two tokens each make a query, a key and a value. The first one's query meets the second one's key."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from explorer.arrays import Vector
from explorer.figures.base.board import Board
from explorer.figures.base.chart import Chart
from explorer.figures.base.drawing import Words
from explorer.figures.base.style import INK, KEY, QUERY, VALUE, Display, text_width
from explorer.figures.charts.heatmaps import Scale

COLOURS = {"Q": QUERY, "K": KEY, "V": VALUE}
CELLS = 8  # the first numbers of each vector
CHIP, STRIP = 36, 30  # heights
UPPER, LOWER, HEIGHT = 122, 252, 360  # the tops of the two rows of strips, and the whole


class Made(NamedTuple):
    """A query, a key or a value."""

    vector: Vector
    links: Sequence[str] = ()  # one for each number
    marked: int | None = None


class Maker(NamedTuple):
    """A token, and what it makes."""

    token: str
    colour: str
    caption: str
    made: Mapping[str, Made]  # by letter


def query_meets_key(display: Display, asking: Maker, answering: Maker | None, words: Words) -> Chart:
    """The asking token is at the top, and the answering one at the bottom. What takes no part is pale."""
    chart, size = Chart(display), 13 if display.narrow else 18
    board = Board(chart.panel(), display.width, HEIGHT)
    middles = {letter: display.width * (n + 0.5) / 3 for n, letter in enumerate(COLOURS)}
    _token(board, asking, middles, 0, (CHIP, CHIP + 12, CHIP + 42), size)
    for letter, x in middles.items():
        y = (UPPER if letter in asking.made else LOWER) - 32
        board.text((x, y), words[letter], size + 2, COLOURS[letter], bold=True)
        board.text((x, y + 19), words[f"{letter}_means"], size, COLOURS[letter])
    _strips(board, asking, middles, UPPER, "Q" if answering else "QKV")
    if answering:
        _strips(board, answering, middles, LOWER, "KV")
        _token(
            board,
            answering,
            middles,
            HEIGHT - CHIP,
            (HEIGHT - CHIP, HEIGHT - CHIP - 10, LOWER + STRIP + 4),
            size,
        )
        is_named = "K" not in asking.made  # its names then stand above the lower strips
        q, k, v = middles.values()
        turn, foot = UPPER + STRIP + (22 if is_named else 40), LOWER - (46 if is_named else 4)
        board.arrow((q, UPPER + STRIP + 2), (q, turn), (k, turn), (k, foot), colour=QUERY, width=4)
        board.text((q, turn + 26), f"{words['compared']}\n{words['weight']}", size, bold=True)
        board.arrow((v, foot), (v, foot - 40), colour=VALUE, width=4)
        overhang = max(0, v + text_width(words["passed"], size) / 2 - display.width) * display.narrow
        board.text((v - overhang, foot - 54), words["passed"], size, bold=True)
    return chart


def _token(
    board: Board, maker: Maker, middles: Mapping[str, float], top: float, way: tuple[int, int, int], size: int
) -> None:
    """Draw the token, and an arrow to each thing that it makes. `way` has their start, fork and end."""
    middle = sum(middles[letter] for letter in maker.made) / len(maker.made)
    half = min(text_width(maker.token, size + 6) / 2 + 10, middles["Q"] - 2)
    board.box((middle - half, top + 1), (2 * half, CHIP - 2), maker.colour, 0.14, 1)
    board.text((middle, top + CHIP / 2), maker.token, size + 6, bold=True)
    side, anchor = (1, "left") if middle < middles["K"] else (-1, "right")
    board.text(
        (middle + side * (half + 8), top + CHIP / 2), maker.caption, size, maker.colour, xanchor=anchor
    )
    start, fork, end = way
    for letter in maker.made:
        x = middles[letter]
        board.arrow((middle, start), (middle, fork), (x, fork), (x, end), width=2)
        board.markup((x + 30, (fork + end) / 2), f"× W<sub>{letter}</sub>", size + 3, COLOURS[letter])


def _strips(board: Board, maker: Maker, middles: Mapping[str, float], top: float, lit: str) -> None:
    width = 1.7 * middles["Q"]
    for letter, made in maker.made.items():
        values, left = made.vector[None, :CELLS], middles[letter] - width / 2
        cell, is_lit = width / values.size, letter in lit or made.marked is not None
        scale, links = Scale.around(COLOURS[letter], letter, values), [made.links[:CELLS]] * bool(made.links)
        board.cells((left, top), (cell, STRIP), values, scale, links, opacity=1 if is_lit else 0.3)
        board.box((left, top), (width, STRIP), COLOURS[letter], width=2.5 if is_lit else 0.5)
        if made.marked is not None and made.marked < CELLS:
            board.box((left + made.marked * cell, top), (cell, STRIP), INK, width=3)
