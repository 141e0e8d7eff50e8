"""How alike the tokens' vectors are, at the input and after each layer."""

import numpy as np

from explorer.analysis.measures import similarity
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import number, window
from explorer.figures.charts.heatmaps import Scale
from explorer.figures.charts.multiples import enlarged_and_small
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import stack_formula
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.memory.sense_words import states


def picture(scene: StageScene) -> Screen:
    shown, whole = window(len(scene.labels), scene.place.token), similarity(states(scene.stack))
    matrices = whole[:, shown.start : shown.stop, shown.start : shown.stop]
    layers = scene.numbered("layer", scene.place.layers)
    copies = Axis(
        [scene.say("label.before_layers"), *layers.labels],
        links=["", *layers.links],
        marked=scene.place.layer + 1,
    )
    rows = scene.token_axis().within(shown)
    scale = Scale(scene.colour, scene.say("label.similarity"), signed=True)
    chart = enlarged_and_small(
        scene.display, matrices, copies, rows, rows._replace(links=(), marked=None), scale
    )
    others = ~np.eye(len(shown), dtype=bool)
    before, after = (number(float(matrices[n][others].mean())) for n in (0, scene.place.layer + 1))
    return scene.screen(
        {"before": before, "after": after},
        chart=chart,
        table=lambda: tables.matrix(whole[scene.place.layer + 1], scene.labels, scene.labels),
    )


SCREEN = ScreenSpec(
    part="main",
    belongs=lambda _, stage: stage.name == "encoder-output",
    place=places.after_last_layer,
    picture=picture,
    formula=stack_formula,
    motion=still,
    strip=carried.through_later_layers,
    pickers=pickers.following("layer"),
    switches=switches.none,
    prerendered=frozenset(),
    shows_flow=False,
)
