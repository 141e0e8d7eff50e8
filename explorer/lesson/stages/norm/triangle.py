"""The residual sum, drawn as arrows."""

import numpy as np

from explorer.arrays import lengths
from explorer.figures.base import tables
from explorer.figures.base.style import number
from explorer.figures.charts.triangle import angle_between, triangle
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.norm.sums import has_sum, residual_formula, summed
from explorer.model import Part


def picture(scene: StageScene) -> Screen:
    x, correction, total = summed(scene)
    kept = np.zeros_like(x) if scene.is_off(Part.RESIDUAL) else x
    words = scene.voice.words("diagram.triangle")
    vectors = {words["input"]: kept, words["correction"]: correction, words["sum"]: total}
    base, added = float(lengths(kept)), float(lengths(correction))
    values = {
        "input": number(base, 1),
        "correction": number(added, 1),
        "angle": number(angle_between(kept, correction), 0),
    }
    return scene.screen(
        values,
        summary=scene.voice.caption(
            "summary" if base and added else "only_input" if base else "no_input", **values
        ),
        chart=triangle(scene.display, kept, correction, words, scene.colour),
        table=lambda: tables.columns(range(1, len(x) + 1), vectors),
    )


SCREEN = ScreenSpec(
    part="triangle",
    belongs=has_sum,
    place=places.on_example,
    picture=picture,
    formula=residual_formula,
    motion=still,
    strip=carried.through_sum,
    pickers=pickers.following("layer"),
    switches=switches.of_add_norm,
    prerendered=frozenset(),
    shows_flow=False,
)
