"""Small matrices written out in full, as on squared paper."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from explorer.arrays import Matrix
from explorer.figures.base.drawing import Drawing
from explorer.figures.base.style import GREY, INK, KEY, Display, number, text_width

ROW, TITLE, MARGIN = 30, 28, 46  # the heights of a row and a title; the width of the rows' labels
SIGN = 34  # the gap that holds an operator
CELL = 66  # its width, where there is room
LIT = KEY

Cell = tuple[int, int]
Linker = Callable[[int, int], str]


@dataclass(frozen=True)
class Numbers:
    name: str
    values: Matrix
    colour: str
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    digits: int = 2

    @property
    def shape(self) -> Cell:
        return self.values.shape[0], self.values.shape[1]

    def written(self, row: int, column: int) -> str:
        return number(float(self.values[row, column]), self.digits)

    def printed(self, row: int, column: int) -> float:
        """Return the value as it is printed, which is all that a reader has."""
        return float(self.written(row, column).replace("−", "-").replace("∞", "inf"))

    def row(self, row: int) -> list[Cell]:
        return [(row, column) for column in range(self.shape[1])]

    def column(self, column: int) -> list[Cell]:
        return [(row, column) for row in range(self.shape[0])]


class Lit(NamedTuple):
    numbers: Numbers
    cells: Collection[Cell]
    sign: str = ""  # before it


def multiplication(
    display: Display, left: Numbers, right: Numbers, bias: Numbers | None, result: Numbers,
    at: Cell, terms: Sequence[str], link: Linker,
) -> Drawing:  # fmt: skip
    """Return a matrix product, whose result lies where a row of `left` meets a column of `right`."""
    (row, column), inner, across = at, *right.shape
    cell = 46 if display.narrow else CELL if inner + across <= 9 else 58
    x = MARGIN + inner * cell + (26 if display.narrow else SIGN + 10)
    drawing = Drawing(x + across * cell + 3)
    top = TITLE + ROW * bool(right.columns) * 0.7
    below = top + ROW * inner + (ROW + 4) * bool(bias)
    y = below + TITLE + 26 + ROW * bool(left.columns) * 0.7

    _grid(drawing, x, top, cell, Lit(right, right.column(column)), labels=False)
    if bias:
        _grid(drawing, x, below - ROW, cell, Lit(bias, [(0, column)]), titled=False)
    _grid(drawing, MARGIN, y, cell, Lit(left, left.row(row)))
    _grid(drawing, x, y, cell, Lit(result, ()), labels=False, chosen=at, link=link)
    middle = y + (row + 0.5) * ROW
    drawing.arrow((MARGIN + inner * cell + 4, middle), (x - 4, middle), colour=LIT)

    *products, total = terms
    size = min(20, *(20 * (x - SIGN - 6) / text_width(term, 20) for term in terms))
    for n, term in enumerate(products):
        drawing.text(x - SIGN, top + (n + 0.5) * ROW + 4 * (n == inner), term, size, anchor="end")
    drawing.line(f"M{x - SIGN - 110} {below + 1}h112", INK, 1.5)
    drawing.text(x - SIGN, below + 15, total, size + 1, anchor="end", bold=True)
    drawing.height = y + ROW * left.shape[0] + 4
    return drawing


def cell_by_cell(
    display: Display, grids: Sequence[Lit], at: Cell, lines: Sequence[tuple[str, str]], link: Linker
) -> Drawing:
    """Return grids in a row, the result last, and below them how one of its cells is worked out."""
    drawing = Drawing(display.width, scrolls=display.narrow)
    widest = max(lit.numbers.shape[1] for lit in grids)
    cell = min(CELL, (drawing.width - MARGIN - SIGN - 3) / widest)
    heading = TITLE + 0.7 * ROW * any(lit.numbers.columns for lit in grids)
    x, y, bottom = 0.0, heading, 0.0
    for n, lit in enumerate(grids):
        (height, width), is_result = lit.numbers.shape, n == len(grids) - 1
        if x + SIGN + MARGIN + width * cell > drawing.width:
            x, y = 0, bottom + heading + 4
        drawing.text(x + SIGN / 2 + 4, y + ROW * height / 2, lit.sign, 24 if len(lit.sign) < 2 else 17)
        x += SIGN + MARGIN
        _grid(drawing, x, y, cell, lit, chosen=at if is_result else None, link=link if is_result else None)
        x, bottom = x + width * cell, max(bottom, y + ROW * height)
    y = bottom + 14
    for label, line in lines:
        y = drawing.paragraph(y, label, 15, GREY)
        y = drawing.paragraph(y - 2, line, 16 if display.narrow else 20, bold=True) + 2
    drawing.height = y
    return drawing


def _grid(
    drawing: Drawing, x: float, y: float, cell: float, lit: Lit,
    labels: bool = True, titled: bool = True, chosen: Cell | None = None, link: Linker | None = None,
) -> None:  # fmt: skip
    numbers = lit.numbers
    height, width = numbers.shape
    if titled:
        above = y - 0.7 * ROW * bool(numbers.columns) - TITLE / 2
        size = min(18, 18 * (width * cell + 24) / text_width(numbers.name, 19))
        drawing.text(x + width * cell / 2, above, numbers.name, size, numbers.colour, bold=True)
    for n, label in enumerate(numbers.columns):
        drawing.text(x + (n + 0.5) * cell, y - 0.35 * ROW, label, 15 if len(label) < 5 else 13, GREY)
    for n, label in enumerate(numbers.rows if labels else ()):
        drawing.text(x - 5, y + (n + 0.5) * ROW, label, 17 if len(label) < 5 else 15, anchor="end")

    cells = list(product(range(height), range(width)))
    size = min(20, *(20 * (cell - 1) / text_width(numbers.written(*one), 20) for one in cells))
    with drawing.group(kind="numbers", key=numbers.name):
        for row, column in cells:
            is_chosen, written = (row, column) == chosen, numbers.written(row, column)
            colour, strength = (
                (LIT, 0.38) if is_chosen or (row, column) in lit.cells else (numbers.colour, 0.09)
            )
            left, top = x + column * cell, y + row * ROW
            with drawing.group(*((link(row, column), f"{row + 1}, {column + 1}: {written}") if link else ())):
                drawing.box(left + 1, top + 1, cell - 2, ROW - 2, colour, strength, INK * is_chosen, 2.5, 3)
                drawing.text(left + cell / 2, top + ROW / 2, written, size, bold=is_chosen)
