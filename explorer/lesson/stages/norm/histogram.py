"""One token's numbers through each step of normalisation."""

from collections.abc import Iterator

from explorer.arrays import Vector
from explorer.figures.base import tables
from explorer.figures.base.style import number
from explorer.figures.charts.histograms import histograms
from explorer.lesson.navigation.links import links
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Move, Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches, worked
from explorer.lesson.stages.norm.spread import norm_formula, norm_steps_of, spread_of, statistics_in_words
from explorer.lesson.wording.schemes import NORMS
from explorer.model import Part


def picture(scene: StageScene) -> Screen:
    norm = scene.add_norm.norm
    points = _rows(scene)
    unit = index(
        scene.view.tour.unit, scene.config.d_model, int(abs(norm.input[scene.place.position]).argmax())
    )
    captions = [_describe(scene, values) for values in points.values()]
    chart = histograms(
        scene.display, points, captions, unit, links("unit", scene.config.d_model), scene.colour
    )
    return scene.screen(
        {},
        chart=chart,
        summary=f"{statistics_in_words(scene, norm)} {scene.say('label.followed_value', n=unit + 1)}",
        table=lambda: tables.columns(range(1, scene.config.d_model + 1), points),
        worked=_arithmetic(scene, unit),
    )


def _describe(scene: StageScene, values: Vector) -> str:
    return scene.say(
        f"norm.{scene.model.norm}.describe",
        mean=number(float(values.mean())),
        spread=number(float(spread_of(scene, values))),
    )


def _rows(scene: StageScene) -> dict[str, Vector]:
    """Return the followed token's numbers after each step, by its name."""
    norm = scene.add_norm.norm
    points = {name: vectors[scene.place.position] for name, vectors in norm_steps_of(scene, norm).items()}
    if NORMS[scene.model.norm].centres and not scene.is_off(Part.LAYER_NORM):
        first, *rest = points.items()
        points = dict([first, (scene.say("diagram.norm.centred"), first[1] - first[1].mean()), *rest])
    return points


def _arithmetic(scene: StageScene, unit: int) -> Worked | None:
    if scene.is_off(Part.LAYER_NORM):
        return None
    lines = worked.norm_lines(scene, scene.norm(), scene.add_norm.norm.input[scene.place.position], unit)
    return worked.about_unit(scene, "dimension", unit, scene.config.d_model, worked.written(lines, 2))


def motion(scene: StageScene) -> Iterator[Move]:
    for panel in range(1, len(_rows(scene))):
        yield Move(f"panel/{panel}", "becomes", [f"panel/{panel - 1}"], panel)


SCREEN = ScreenSpec(
    part="histogram",
    belongs=lambda _, stage: stage.kind == "norm",
    place=places.on_example,
    picture=picture,
    formula=norm_formula,
    motion=motion,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer"),
    switches=switches.of_add_norm,
    prerendered=frozenset(),
    shows_flow=False,
)
