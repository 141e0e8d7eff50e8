"""The waves from which each position reads its numbers."""

import numpy as np

from explorer.figures.base import tables
from explorer.figures.base.style import number, window
from explorer.figures.charts.waves import sine_waves
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.embedding.formulas import position_formula
from explorer.lesson.stages.embedding.positions import waves_at

SAMPLES_PER_TOKEN = 12


def picture(scene: StageScene) -> Screen:
    d_model, shown = scene.config.d_model, window(len(scene.labels), scene.place.position)
    speeds = [max(n, d_model * share // 64) for n, share in enumerate((0, 2, 5, 9)[: d_model // 2])]
    slowness = {scene.say("label.dimension_n", n=i + 1): i for i in speeds}
    positions = (
        np.arange(shown.start * SAMPLES_PER_TOKEN, (shown.stop - 1) * SAMPLES_PER_TOKEN + 1)
        / SAMPLES_PER_TOKEN
    )
    sines = dict(zip(slowness, waves_at(positions, list(slowness.values()), d_model), strict=True))
    tokens = scene.token_axis()._replace(
        labels=[f"{n}:{label}" for n, label in enumerate(scene.labels)], title=scene.say("label.position")
    )
    chart = sine_waves(scene.display, tokens.only(shown), sines, SAMPLES_PER_TOKEN, scene.colour)
    encodings = scene.parameters.sinusoids(len(scene.labels))[:, list(slowness.values())]
    return scene.screen(
        {
            "position": scene.place.position,
            "values": ", ".join(map(number, encodings[scene.place.position].tolist())),
        },
        chart=chart,
        table=lambda: tables.matrix(encodings, scene.labels, list(slowness)),
    )


SCREEN = ScreenSpec(
    part="waves",
    belongs=lambda model, stage: stage.kind == "embedding" and model.positions == "sinusoidal",
    place=places.on_example,
    picture=picture,
    formula=position_formula,
    motion=still,
    strip=carried.through_embedding,
    pickers=pickers.following(),
    switches=switches.of_positions,
    prerendered=frozenset(),
    shows_flow=False,
)
