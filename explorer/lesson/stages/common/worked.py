"""The arithmetic behind a clicked value, written out."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from explorer.analysis import arithmetic
from explorer.analysis.arithmetic import SHOWN_PRODUCTS, Step
from explorer.arrays import Array, Vector
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import bracketed, number, percent_digits
from explorer.inference.parameters import Linear, Norm
from explorer.lesson.navigation.links import link
from explorer.lesson.scene.screen import Link, Menu, Slider, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common.formulas import ACTIVATIONS
from explorer.lesson.wording.schemes import NORMS
from explorer.model import Part
from explorer.model.config import RotaryScaling
from explorer.model.trace import AttentionTrace, EncoderOnlyTrace, SegmentedEmbeddingTrace

MOST_PERCENT_DIGITS = 8


class Line(NamedTuple):
    label: str
    form: str  # with a {} for each operand
    step: Step


def attention_cell(
    scene: StageScene, attention: AttentionTrace[Array], queries: Axis, keys: Axis, query: int, key: int
) -> Worked:
    head = scene.place.head
    scores = attention.products[head, query].astype(float)
    product = arithmetic.dot_product(
        attention.queries[head, query], attention.keys[head, key], float(scores[key])
    )
    lines = [_dot(scene, "product", product, scene.config.d_head)]
    if attention.divisor != 1:
        scaled = Step(operator.truediv, (float(scores[key]), attention.divisor), fewest_digits=2)
        lines.append(Line(scene.say("worked.scale"), "{} ÷ {}", scaled))
        scores = scores / attention.divisor
    if attention.position_bias is not None:
        bias = attention.position_bias[head, query]
        lines.append(
            Line(
                scene.say("worked.bias"),
                "{} + {}",
                Step(operator.add, (float(scores[key]), float(bias[key]))),
            )
        )
        scores = scores + bias

    hidden = np.isinf(attention.masked_scores[head, query])
    scores, label = np.where(hidden, -math.inf, scores), scene.say("worked.softmax")
    if hidden[key]:
        written = _written(lines, 2)
        written.append((scene.say("worked.mask"), f"{written[-1][1].rpartition('= ')[2]} → −∞"))
        written += _through_softmax([], label, scores, key)
    else:
        written = _through_softmax(lines, label, scores, key)
    menus = [
        Menu(
            scene.say(f"label.{name}"),
            [Link(label, axis.links[n], n == chosen) for n, label in enumerate(axis.labels)],
        )
        for name, axis, chosen in (("query", queries, query), ("key", keys, key))
    ]
    title = scene.say("worked.cell", query=queries.labels[query], key=keys.labels[key])
    return Worked(title, written, link(key=key + 1), bool(scene.view.tour.key), menus)


def norm_value(scene: StageScene, unit: int) -> Worked | None:
    if scene.is_off(Part.LAYER_NORM):
        return None
    lines = _norm_lines(scene, scene.norm(), scene.add_norm.norm.input[scene.place.position], unit)
    return _about_unit(scene, "dimension", unit, scene.config.d_model, _written(lines, 2))


def head_norm_value(scene: StageScene, x: Vector, letter: str, unit: int) -> Worked:
    """One number of the query or key `x`, through its norm."""
    lines = _norm_lines(scene, scene.norm(f"{letter.lower()}_norm"), x, unit)
    return _about_head_unit(scene, "QK", letter, unit, _written(lines, 2))


def speed_share(scene: StageScene, scaling: RotaryScaling, pair: int, turn_length: float) -> Worked:
    """The share of its speed that a rotary pair keeps. Unslowed, it turns once in `turn_length` tokens."""
    turns = Step(operator.truediv, (float(scaling.original_length), turn_length))
    fastness = Step(
        lambda turns, slow, span: min(1.0, max(0.0, (turns - slow) / span)),
        (turns.result, scaling.slow_turns, scaling.fast_turns - scaling.slow_turns),
    )
    share = Step(lambda t, factor: t + (1 - t) / factor, (fastness.result, scaling.factor))
    held = {0.0: "max(0, ({} − {}) ÷ {})", 1.0: "min(1, ({} − {}) ÷ {})"}
    lines = [
        Line(scene.say("worked.turns", length=f"{scaling.original_length:,}"), "{} ÷ {}", turns),
        Line(scene.say("worked.fastness"), held.get(fastness.result, "({} − {}) ÷ {}"), fastness),
        Line(scene.say("worked.speed_share"), "{0} + (1 − {0}) ÷ {1}", share),
    ]
    worked = _about_unit(scene, "pair", pair, scene.config.d_head // 2, _written(lines, 3))
    return worked._replace(title=scene.say("worked.pair", n=pair + 1))


def _norm_lines(scene: StageScene, norm: Norm, x: Vector, unit: int) -> list[Line]:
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


def projected(
    scene: StageScene, linear: Linear, x: Vector, start: int, result: Vector, letter: str, column: int
) -> Worked:
    """One number of a query, a key or a value: the vector times a column of its head, from `start`."""
    total = arithmetic.linear_unit(linear, x, start + column, float(result[column]))
    lines = _written([_dot(scene, "row_by_column", total, len(x))], 2)
    return _about_head_unit(scene, "QKV", letter, column, lines)


def _about_head_unit(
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


def residual_value(scene: StageScene, unit: int) -> tuple[Worked, list[str]]:
    """Also the input, the correction and the sum as the line prints them, so that a picture can agree."""
    step, position = scene.add_norm, scene.place.position
    x, correction = float(step.input[position, unit]), float(step.correction[position, unit])
    connected = not scene.is_off(Part.RESIDUAL)
    [added] = arithmetic.rounded([Step(operator.add, (x * connected, correction))], 2)
    line = scene.say("worked.residual"), _equation("{} + {}", added)
    numbers = [added.operands[0] if connected else number(x), added.operands[1], added.result]
    return _about_unit(scene, "dimension", unit, scene.config.d_model, [line]), numbers


def hidden_unit(scene: StageScene, unit: int) -> Worked:
    ffn, position, name = scene.block.ffn, scene.place.position, ACTIVATIONS[scene.model.activation]
    before = float(ffn.pre_activation[position, unit])
    total = arithmetic.linear_unit(scene.linear("w_1"), ffn.input[position], unit, before)
    activated = Step(_on_numbers(scene.parameters.activation), (before,))
    lines = [
        _dot(scene, "weighted_sum", total, scene.config.d_model),
        Line(name, name + "({bare})", activated),
    ]
    if ffn.gate is not None:
        gated = Step(operator.mul, (activated.result, float(ffn.gate[position, unit])))
        lines.append(Line(scene.say("worked.gate"), "{} × {}", gated))
    return _about_unit(scene, "unit", unit, scene.config.d_ffn, _written(lines, 2))


def logit(scene: StageScene, token_id: int, rank: int, ranks: int) -> Worked:
    config, trace, logits = scene.config, scene.trace, scene.logits
    last = trace.transform if isinstance(trace, EncoderOnlyTrace) and trace.transform else scene.stack
    x = last.output[scene.place.row] / (math.sqrt(config.d_model) if config.scale_output else 1)
    total = arithmetic.linear_unit(scene.parameters.linear("linear"), x, token_id, float(logits[token_id]))
    lines = [_dot(scene, "logit", total, config.d_model)]
    written = _through_softmax(lines, scene.say("worked.probability"), logits, token_id, in_percent=True)
    worked = _about_unit(scene, "rank", rank, ranks, written)
    return worked._replace(title=scene.checkpoint.target.spelling(token_id))


def embedding_value(scene: StageScene, unit: int) -> Worked:
    embedding, position, d_model = scene.stack.embedding, scene.place.position, scene.config.d_model
    value = float(embedding.looked_up[position, unit])
    lines = [Line(scene.say("worked.look_up"), "", Step(float, (value,)))]
    if scene.config.scale_embeddings:
        lines.append(Line(f"× √{d_model}", "{} × {}", Step(operator.mul, (value, math.sqrt(d_model)))))
    if isinstance(embedding, SegmentedEmbeddingTrace):
        position_value = 0.0 if embedding.positions is None else float(embedding.positions[position, unit])
        total = Step(lambda *terms: sum(terms), (value, position_value, float(embedding.segment[unit])))
        lines.append(Line(scene.say("worked.segment"), "{} + {} + {}", total))
    elif embedding.positions is not None:
        placed = Step(operator.add, (lines[-1].step.result, float(embedding.positions[position, unit])))
        lines.append(Line(scene.say("worked.position"), "{} + {}", placed))
    digits = 2 if scene.config.scale_embeddings or scene.config.positions == "relative" else 3
    return _about_unit(scene, "dimension", unit, d_model, _written(lines, digits))


def _about_unit(scene: StageScene, name: str, unit: int, count: int, lines: list[tuple[str, str]]) -> Worked:
    slider = Slider(scene.say(f"label.{name}"), "unit", unit + 1, 1, count)
    title = scene.say("worked.unit", name=slider.label, n=unit + 1)
    return Worked(title, lines, link(unit=unit + 1), bool(scene.view.tour.unit), [slider])


def _dot(scene: StageScene, name: str, step: Step, length: int) -> Line:
    shown = min(SHOWN_PRODUCTS, length)
    form = " + ".join(["{}×{}"] * shown + ["{}"] * (len(step.operands) - 2 * shown))
    label = scene.say(f"worked.{name}", shown=shown, others=length - shown)
    has_bias = len(step.operands) > 2 * shown + 1
    return Line(scene.say("worked.with_bias", products=label) if has_bias else label, form, step)


def _written(lines: Sequence[Line], digits: int) -> list[tuple[str, str]]:
    numbers = arithmetic.rounded([line.step for line in lines], digits)
    return [(line.label, _equation(line.form, one)) for line, one in zip(lines, numbers, strict=True)]


def _through_softmax(
    lines: Sequence[Line], label: str, scores: Vector, index: int, in_percent: bool = False
) -> list[tuple[str, str]]:
    """The `lines` that give one score, and then its share of them all."""
    exponential, share = arithmetic.softmax(scores, index, 100 if in_percent else 1)
    digits = min(percent_digits(share.result / 100), MOST_PERCENT_DIGITS) if in_percent else 3
    *numbers, power, quotient = arithmetic.rounded(
        [*(line.step for line in lines), exponential, share], digits
    )
    score, shift = power.operands
    exponent = score if shift == "0" else f"{score} − {bracketed(shift)}"
    last = f"exp({exponent}) ÷ Σ = {_equation('{} ÷ {}', quotient)}{'%' * in_percent}"
    return [
        *((line.label, _equation(line.form, one)) for line, one in zip(lines, numbers, strict=True)),
        (label, last),
    ]


def _equation(form: str, numbers: arithmetic.Rounded) -> str:
    """A negative operand gets brackets, unless it opens the line or stands `bare` in brackets already."""
    first, *rest = numbers.operands
    return (
        f"{form.format(first, *map(bracketed, rest), bare=first)} = {numbers.result}"
        if form
        else numbers.result
    )


def _on_numbers(function: Callable[[Array], Array]) -> Callable[[float], float]:
    return lambda value: float(function(np.array([value]))[0])
