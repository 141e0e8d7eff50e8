"""Single values of the trace worked out again, with digits enough that each line holds on a calculator."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.arrays import Vector
from explorer.inference.parameters import Linear

SHOWN_PRODUCTS = 2
MOST_DIGITS = 14


class Step(NamedTuple):
    """One line on paper. After the first line, its first operand is the result of the line above."""

    calculate: Callable[..., float]
    operands: tuple[float, ...]
    fewest_digits: int | None = None  # for its operands, where fewer than the result's may do

    @property
    def result(self) -> float:
        return self.calculate(*self.operands)


class Rounded(NamedTuple):
    operands: list[str]
    result: str


def rounded(steps: Sequence[Step], digits: int) -> list[Rounded]:
    """Return the lines as printed: the last with `digits`, and each other with what the next one needs."""
    digits += _is_halfway(steps[-1].result, digits)
    lines: list[Rounded] = []
    result = _written(steps[-1].result, digits)
    for step in reversed(steps):
        fewest = digits if step.fewest_digits is None else step.fewest_digits
        digits = next((n for n in range(fewest, MOST_DIGITS) if _holds(step, n, digits)), MOST_DIGITS)
        operands = [_written(value, 0 if value.is_integer() else digits) for value in step.operands]
        lines.insert(0, Rounded(operands, result))
        result = operands[0]
    return lines


def dot_product(left: Vector, right: Vector, total: float, bias: float | None = None) -> Step:
    """Return a dot product's line: the first products' factors, the sum of the others, and any bias."""
    pairs = list(zip(left[:SHOWN_PRODUCTS].tolist(), right[:SHOWN_PRODUCTS].tolist(), strict=True))
    factors = [factor for pair in pairs for factor in pair]
    others = total - sum(a * b for a, b in pairs) - (bias or 0.0)

    def calculate(*numbers: float) -> float:
        shown, added = numbers[: len(factors)], numbers[len(factors) :]
        return sum(a * b for a, b in zip(shown[::2], shown[1::2], strict=True)) + sum(added)

    return Step(calculate, (*factors, others, *([] if bias is None else [bias])))


def linear_unit(linear: Linear, x: Vector, unit: int, total: float) -> Step:
    """Return one output of a linear layer: a hidden unit of the FFN, or a logit."""
    return dot_product(
        x, linear.weight[unit], total, None if linear.bias is None else float(linear.bias[unit])
    )


def softmax(scores: Vector, index: int, whole: float = 1.0) -> tuple[Step, Step]:
    """Return two lines: exp(score − shift), and its share of the `whole`. The shift keeps them readable."""
    largest = float(scores.max())
    shift = 0.0 if -2 < largest < 9 else largest
    total = float(np.exp(scores.astype(float) - shift).sum())
    exponential = Step(lambda score, shift: math.exp(score - shift), (float(scores[index]), shift), 2)
    four_figures = max(0, 3 - math.floor(math.log10(total)))
    return exponential, Step(
        lambda part, total: whole * part / total, (exponential.result, total), four_figures
    )


def _holds(step: Step, digits: int, result_digits: int) -> bool:
    """Return whether operands with that many digits give the printed result, beyond doubt."""
    if any(_is_halfway(value, digits) for value in step.operands):
        return False
    try:
        on_calculator = step.calculate(*(round(value, digits) for value in step.operands))
    except ZeroDivisionError:
        return False
    return abs(on_calculator - round(step.result, result_digits)) < 0.49999 * 10.0**-result_digits


def _is_halfway(value: float, digits: int) -> bool:
    return abs(abs(value - round(value, digits)) * 10.0**digits - 0.5) < 0.0001


def _written(value: float, digits: int) -> str:
    return f"{value:z.{digits}f}".replace("-", "−").replace("inf", "∞")
