"""Every token's mean and spread, as bars, after each step of normalisation."""

from explorer.figures.base.style import GREY, OUTPUT, number, window
from explorer.figures.charts.bars import Series, bar_panels, span_of
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.norm.spread import (
    norm_formula,
    norm_steps_of,
    spread_of,
    statistics_in_words,
    statistics_table,
)
from explorer.lesson.wording.schemes import NORMS


def picture(scene: StageScene) -> Screen:
    norm = scene.add_norm.norm
    shown = window(len(scene.labels), scene.place.position)
    points = {name: vectors[shown.start : shown.stop] for name, vectors in norm_steps_of(scene, norm).items()}
    spreads = {name: spread_of(scene, vectors).tolist() for name, vectors in points.items()}
    span = span_of(*spreads.values())
    series = []
    for (name, vectors), colour in zip(points.items(), (GREY, scene.colour, OUTPUT), strict=True):
        means = vectors.mean(-1).tolist()
        pairs = [
            f"{number(mean)} ± {number(spread)}" for mean, spread in zip(means, spreads[name], strict=True)
        ]
        series.append(
            Series(
                name, spreads[name], colour, span=span, texts=pairs if NORMS[scene.model.norm].centres else ()
            )
        )
    axis = scene.token_axis(scene.say(f"norm.{scene.model.norm}.axis")).within(shown)
    return scene.screen(
        {},
        summary=statistics_in_words(scene, norm),
        chart=bar_panels(scene.display, axis, *series),
        table=lambda: statistics_table(scene),
    )


SCREEN = ScreenSpec(
    part="statistics",
    belongs=lambda _, stage: stage.kind == "norm",
    place=places.on_example,
    picture=picture,
    formula=norm_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer"),
    switches=switches.of_add_norm,
    prerendered=frozenset(),
    shows_flow=False,
)
