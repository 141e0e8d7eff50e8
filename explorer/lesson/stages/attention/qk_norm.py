"""How a query and a key are normalised, in a model that does so."""

import numpy as np

from explorer.arrays import Vector
from explorer.figures.base import tables
from explorer.figures.base.style import number
from explorer.figures.charts.qkv import COLOURS
from explorer.figures.diagrams.qk_norm import Column, Step, norm_steps, shown_bars
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import head_shapes
from explorer.lesson.stages.attention.projection import normalised
from explorer.lesson.stages.common import carried, pickers, places, switches, worked
from explorer.lesson.stages.common.formulas import clauses, norm_definition, normed
from explorer.lesson.stages.common.motion import still
from explorer.model import Part

LETTERS = "QK"


def picture(scene: StageScene) -> Screen:
    """The view's `unit` counts through the query's numbers, then the key's."""
    d_head, is_off = scene.config.d_head, scene.is_off(Part.LAYER_NORM)
    shown = min(shown_bars(scene.display), d_head)
    norms = [normalised(scene, letter) for letter in LETTERS]
    steps = [(norm.input, norm.normalized, norm.output) for norm in norms]
    chosen, unit = divmod(index(scene.view.tour.unit, 2 * d_head), d_head)
    columns = [
        Column(
            scene.say(f"diagram.qk-norm.{letter}"),
            COLOURS[letter],
            [Step(x[:shown].tolist(), scene.say("diagram.qk-norm.size", size=_size(x))) for x in steps[n]],
            [link(unit=n * d_head + bar + 1) for bar in range(shown)],
            unit if scene.view.tour.unit and n == chosen else None,
        )
        for n, letter in enumerate(LETTERS)
    ]
    names = ("made", "passed", "passed") if is_off else ("made", "divided", "stretched")
    return scene.screen(
        {"before": _size(norms[0].input), "after": _size(norms[0].output), "shown": shown},
        drawing=norm_steps(scene.display, [scene.say(f"diagram.qk-norm.{name}") for name in names], columns),
        table=lambda: tables.columns(
            range(1, d_head + 1),
            {
                heading.format(letter): x
                for letter, vectors in zip(LETTERS, steps, strict=True)
                for heading, x in zip(("{}", "{} / RMS", "γ {} / RMS"), vectors, strict=True)
            },
        ),
        worked=None if is_off else _arithmetic(scene, norms[chosen].input, LETTERS[chosen], unit),
    )


def _size(x: Vector) -> str:
    return number(float(np.sqrt(np.square(x).mean())))


def _arithmetic(scene: StageScene, x: Vector, letter: str, unit: int) -> Worked:
    """One number of the query or key `x`, through its norm."""
    lines = worked.norm_lines(scene, scene.norm(f"{letter.lower()}_norm"), x, unit)
    return worked.about_head_unit(scene, "QK", letter, unit, worked.written(lines, 2))


def formula(scene: StageScene) -> str:
    q, k = head_shapes(scene)
    return clauses(f"Q = {normed(scene, 'Q')} {q}", f"K = {normed(scene, 'K')} {k}", norm_definition(scene))


SCREEN = ScreenSpec(
    part="qk-norm",
    belongs=lambda model, stage: stage.is_self_attention and model.qk_norm,
    place=places.on_example,
    picture=picture,
    formula=formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
