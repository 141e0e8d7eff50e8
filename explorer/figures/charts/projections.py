"""A vector times three matrices: how a query, a key and a value are made."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.arrays import Matrix, Vector
from explorer.figures.base.board import Board
from explorer.figures.base.chart import Chart
from explorer.figures.base.style import GREY, INK, Display
from explorer.figures.charts.heatmaps import Scale

HEIGHT = 372
CELL_WIDTH, STRIP_HEIGHT = 44, 30
SOURCE_TOP, MATRIX_TOP, MATRIX_HEIGHT, RESULT_TOP = 40, 128, 120, 296


class Product(NamedTuple):
    letter: str
    name: str
    colour: str
    matrix: Matrix  # input by output
    result: Vector
    links: Sequence[str]  # one for each number of the result
    marked: int | None


class Source(NamedTuple):
    caption: str
    colour: str
    vector: Vector
    products: Sequence[Product]


def shown_numbers(display: Display) -> int:
    return 3 if display.narrow else 5


def projections(display: Display, sources: Sequence[Source], value_name: str) -> Chart:
    """Each source at the top, its matrices below it, and their results at the bottom."""
    chart = Chart(display)
    chart.phone_height = HEIGHT + 40
    board = Board(chart.panel(), display.width, HEIGHT)
    count = min(shown_numbers(display), len(sources[0].products[0].result))
    pitch, done = display.width / 3, 0
    cell = min(CELL_WIDTH, (pitch - 22) / count)
    small, width = 12 if display.narrow else 14, count * cell

    for source in sources:
        middle = pitch * (done + len(source.products) / 2) - 6
        board.text((middle, 17), source.caption, small + 1 - display.narrow, source.colour, bold=True)
        scale = Scale.around(source.colour, value_name, source.vector[:count])
        board.cells(
            (middle - width / 2, SOURCE_TOP),
            (cell, STRIP_HEIGHT),
            source.vector[None, :count],
            scale,
            written=small - 1,
        )
        board.text((middle + width / 2 + 10, SOURCE_TOP + STRIP_HEIGHT / 2), "…", small, GREY)
        if any(product.marked is not None for product in source.products):
            board.box((middle - width / 2, SOURCE_TOP), (width, STRIP_HEIGHT), INK, width=3)
        for product in source.products:
            centre = pitch * (done + 0.5) - 6
            fork = SOURCE_TOP + STRIP_HEIGHT + 11
            board.arrow(
                (middle, fork - 9),
                (middle, fork),
                (centre, fork),
                (centre, MATRIX_TOP - 28),
                colour=source.colour,
            )
            _product(board, product, centre, count, cell, small, value_name)
            done += 1
    return chart


def _product(
    board: Board, product: Product, centre: float, count: int, cell: float, size: int, value_name: str
) -> None:
    left, right = centre - count * cell / 2, centre + count * cell / 2
    rows, columns = product.matrix.shape
    board.markup(
        (centre, MATRIX_TOP - 15),
        f"<b>× W<sub>{product.letter}</sub></b>  {rows} × {columns}",
        size + 2,
        product.colour,
    )
    corner, result, links = (
        product.matrix[:count, :count],
        product.result[None, :count],
        product.links[:count],
    )
    scale = Scale.around(product.colour, value_name, corner)
    paler = scale._replace(top=1.8 * scale.top)  # so that the results stand out
    board.cells((left, MATRIX_TOP), (cell, MATRIX_HEIGHT / count), corner, paler, [links] * count, size - 1)
    board.text((right + 9, MATRIX_TOP + MATRIX_HEIGHT / 2), "…", size, GREY)
    board.text((centre, MATRIX_TOP + MATRIX_HEIGHT + 8), "⋮", size, GREY)

    board.arrow((centre, RESULT_TOP - 27), (centre, RESULT_TOP - 4), colour=product.colour)
    scale = Scale.around(product.colour, value_name, result)
    board.cells((left, RESULT_TOP), (cell, STRIP_HEIGHT), result, scale, [links], size - 1)
    board.text((right + 9, RESULT_TOP + STRIP_HEIGHT / 2), "…", size, GREY)
    board.text((centre, RESULT_TOP + STRIP_HEIGHT + 24), product.name, size + 2, product.colour, bold=True)
    if product.marked is not None and product.marked < count:
        x = left + product.marked * cell
        board.box((x, MATRIX_TOP), (cell, MATRIX_HEIGHT), INK, width=3)
        board.box((x, RESULT_TOP), (cell, STRIP_HEIGHT), INK, width=3)
