"""The residual connection: a sublayer's result is added to its input."""

import operator
from collections.abc import Iterator

from explorer.analysis import arithmetic
from explorer.analysis.arithmetic import Step
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import number, window
from explorer.figures.charts.residual import residual
from explorer.lesson.navigation.links import links
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Move, Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches, worked
from explorer.lesson.stages.norm.sums import has_sum, residual_formula, summed
from explorer.model import Part

DIMENSIONS = 16  # the sum that is worked out is among the first of these, however many a screen has room for


def picture(scene: StageScene) -> Screen:
    rows, d_model, connected = summed(scene), scene.config.d_model, not scene.is_off(Part.RESIDUAL)
    unit = index(scene.view.tour.unit, d_model, int(abs(rows[1, window(d_model, 0, DIMENSIONS)]).argmax()))
    shown = window(d_model, unit, DIMENSIONS // 2 if scene.display.narrow else DIMENSIONS)
    labels = [str(n + 1) for n in range(d_model)]
    dimensions = Axis(labels, scene.say("label.dimension"), links=links("unit", d_model), marked=unit)
    written, numbers = _arithmetic(scene, unit)
    assert scene.stage.sublayer
    sublayer = scene.say(f"diagram.residual.{scene.stage.sublayer.name}")
    words = scene.voice.words("diagram.triangle") | {"sublayer": sublayer}
    chart = residual(
        scene.display, rows[:, shown], dimensions.within(shown), numbers, words, scene.colour, connected
    )
    names = words["input"], words["correction"], words["sum"]
    return scene.screen(
        {"n": unit + 1, "line": written.lines[0][1], "correction": numbers[1]},
        chart=chart,
        table=lambda: tables.columns(range(1, d_model + 1), dict(zip(names, rows, strict=True))),
        worked=written,
    )


def _arithmetic(scene: StageScene, unit: int) -> tuple[Worked, list[str]]:
    """Return the worked line, and its three numbers as printed, so that the picture can agree."""
    step, position = scene.add_norm, scene.place.position
    x, correction = float(step.input[position, unit]), float(step.correction[position, unit])
    connected = not scene.is_off(Part.RESIDUAL)
    [added] = arithmetic.rounded([Step(operator.add, (x * connected, correction))], 2)
    line = scene.say("worked.residual"), worked.equation("{} + {}", added)
    numbers = [added.operands[0] if connected else number(x), added.operands[1], added.result]
    return worked.about_unit(scene, "dimension", unit, scene.config.d_model, [line]), numbers


def motion(_: StageScene) -> Iterator[Move]:
    yield Move("panel/3", "merges", ["panel/1", "panel/2"], shares=[1, 1])


SCREEN = ScreenSpec(
    part="add",
    belongs=has_sum,
    place=places.on_example,
    picture=picture,
    formula=residual_formula,
    motion=motion,
    strip=carried.through_sum,
    pickers=pickers.following("layer"),
    switches=switches.of_add_norm,
    prerendered=frozenset(),
    shows_flow=False,
)
