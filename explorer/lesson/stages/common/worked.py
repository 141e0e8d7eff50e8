"""Pieces of the arithmetic behind a clicked value, written out."""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from explorer.analysis import arithmetic
from explorer.analysis.arithmetic import SHOWN_PRODUCTS, Step
from explorer.arrays import Vector
from explorer.figures.base.style import bracketed, percent_digits
from explorer.inference.parameters import Norm
from explorer.lesson.navigation.links import link
from explorer.lesson.scene.screen import Link, Menu, Slider, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.wording.schemes import NORMS

MOST_PERCENT_DIGITS = 8


class Line(NamedTuple):
    label: str
    form: str  # with a {} for each operand
    step: Step


def about_unit(scene: StageScene, name: str, unit: int, count: int, lines: list[tuple[str, str]]) -> Worked:
    slider = Slider(scene.say(f"label.{name}"), "unit", unit + 1, 1, count)
    title = scene.say("worked.unit", name=slider.label, n=unit + 1)
    return Worked(title, lines, link(unit=unit + 1), bool(scene.view.tour.unit), [slider])


def about_head_unit(
    scene: StageScene, letters: str, letter: str, column: int, lines: list[tuple[str, str]]
) -> Worked:
    d_head = scene.config.d_head
    first = letters.index(letter) * d_head
    vectors = [Link(one, link(unit=n * d_head + column + 1), one == letter) for n, one in enumerate(letters)]
    numbers = [Link(str(n + 1), link(unit=first + n + 1), n == column) for n in range(d_head)]
    return Worked(
        scene.say("worked.projected", letter=letter, n=column + 1),
        lines,
        link(unit=first + column + 1),
        bool(scene.view.tour.unit),
        [Menu(scene.say("label.vector"), vectors), Menu(scene.say("label.dimension"), numbers)],
    )


def dot(scene: StageScene, name: str, step: Step, length: int) -> Line:
    shown = min(SHOWN_PRODUCTS, length)
    form = " + ".join(["{}×{}"] * shown + ["{}"] * (len(step.operands) - 2 * shown))
    label = scene.say(f"worked.{name}", shown=shown, others=length - shown)
    has_bias = len(step.operands) > 2 * shown + 1
    return Line(scene.say("worked.with_bias", products=label) if has_bias else label, form, step)


def norm_lines(scene: StageScene, norm: Norm, x: Vector, unit: int) -> list[Line]:
    x = x.astype(float)
    lines = []
    if NORMS[scene.model.norm].centres:
        lines.append(
            Line(scene.say("worked.centre"), "{} − {}", Step(operator.sub, (float(x[unit]), float(x.mean()))))
        )
        x = x - x.mean()
    spread = math.sqrt(float(np.square(x).mean()) + norm.epsilon)
    divided = Step(operator.truediv, (float(x[unit]), spread))
    lines.append(Line(scene.say(f"norm.{scene.model.norm}.divide"), "{} ÷ {}", divided))
    gamma = float(norm.gamma[unit])
    if norm.beta is None:
        lines.append(Line("× γ", "{} × {}", Step(operator.mul, (divided.result, gamma))))
    else:
        shifted = Step(
            lambda x, gamma, beta: x * gamma + beta, (divided.result, gamma, float(norm.beta[unit]))
        )
        lines.append(Line("× γ + β", "{} × {} + {}", shifted))
    return lines


def written(lines: Sequence[Line], digits: int) -> list[tuple[str, str]]:
    numbers = arithmetic.rounded([line.step for line in lines], digits)
    return [(line.label, equation(line.form, one)) for line, one in zip(lines, numbers, strict=True)]


def through_softmax(
    lines: Sequence[Line], label: str, scores: Vector, index: int, in_percent: bool = False
) -> list[tuple[str, str]]:
    """Return the `lines` that give one score, and then the line that gives its share of them all."""
    exponential, share = arithmetic.softmax(scores, index, 100 if in_percent else 1)
    digits = min(percent_digits(share.result / 100), MOST_PERCENT_DIGITS) if in_percent else 3
    *numbers, power, quotient = arithmetic.rounded(
        [*(line.step for line in lines), exponential, share], digits
    )
    score, shift = power.operands
    exponent = score if shift == "0" else f"{score} − {bracketed(shift)}"
    last = f"exp({exponent}) ÷ Σ = {equation('{} ÷ {}', quotient)}{'%' * in_percent}"
    return [
        *((line.label, equation(line.form, one)) for line, one in zip(lines, numbers, strict=True)),
        (label, last),
    ]


def equation(form: str, numbers: arithmetic.Rounded) -> str:
    """Return a line's numbers in its form. A negative operand gets brackets, unless first or `bare`."""
    first, *rest = numbers.operands
    return (
        f"{form.format(first, *map(bracketed, rest), bare=first)} = {numbers.result}"
        if form
        else numbers.result
    )
