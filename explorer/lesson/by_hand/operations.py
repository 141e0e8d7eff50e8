"""The two kinds of sheet. Each works out one cell from the numbers as they are printed."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from explorer.figures.base.drawing import Drawing
from explorer.figures.base.style import Display, bracketed, number
from explorer.figures.diagrams.squared import Cell, Linker, Lit, Numbers, cell_by_cell, multiplication

Lines = list[tuple[str, str]]  # what is done, and the numbers


class Working(NamedTuple):
    operands: Sequence[Lit]
    lines: Lines
    result: float


@dataclass(frozen=True)
class Product:
    left: Numbers
    right: Numbers
    bias: Numbers | None
    result: Numbers
    total: str  # the word for it

    @property
    def grids(self) -> list[Numbers]:
        return [grid for grid in (self.left, self.right, self.bias, self.result) if grid]

    def drawn(self, display: Display, at: Cell, link: Linker) -> tuple[Drawing, str]:
        """Return the picture, and the cell's value as it comes out on paper."""
        (row, column), left, right = at, self.left, self.right
        digits, terms, total = left.digits + right.digits, [], 0.0  # with so many digits, each line is exact
        for n in range(left.shape[1]):
            total += (term := left.printed(row, n) * right.printed(n, column))
            terms.append(
                f"{left.written(row, n)} × {bracketed(right.written(n, column))} = {number(term, digits)}"
            )
        if self.bias:
            total += self.bias.printed(0, column)
            terms.append(f"{self.bias.name}   {number(self.bias.printed(0, column), digits)}")
        terms.append(f"{self.total}   {number(total, digits)}")
        drawing = multiplication(display, left, right, self.bias, self.result, at, terms, link)
        return drawing, number(to_two(total))


@dataclass(frozen=True)
class CellByCell:
    result: Numbers
    sign: str
    work: Callable[[int, int], Working]

    @property
    def grids(self) -> list[Numbers]:
        return [*(lit.numbers for lit in self.work(0, 0).operands), self.result]

    def drawn(self, display: Display, at: Cell, link: Linker) -> tuple[Drawing, str]:
        operands, lines, result = self.work(*at)
        drawing = cell_by_cell(display, [*operands, Lit(self.result, (), self.sign)], at, lines, link)
        return drawing, number(to_two(result))


class Softmax(NamedTuple):
    powers: list[Decimal]  # exp of each score, as it is written
    total: Decimal

    @classmethod
    def of(cls, scores: Sequence[float]) -> "Softmax":
        """Return the softmax on paper, with enough decimals to give the largest power three digits."""
        digits = max(2, 2 - math.floor(max(scores) / math.log(10)))
        powers = [Decimal(f"{Decimal(score).exp():.{digits}f}") for score in scores]
        return cls(powers, sum(powers, Decimal(0)))

    def share(self, n: int) -> float:
        return to_two(float(self.powers[n] / self.total))


def to_two(value: float) -> float:
    """Return the value to two decimals, as people round: 2.525 gives 2.53, though its float is below."""
    if math.isinf(value):
        return value
    return float(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))
