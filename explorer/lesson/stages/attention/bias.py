"""The bias on the scores by which some models tell word order."""

import numpy as np

from explorer.figures.base.chart import Chart
from explorer.figures.base.style import number
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection, on_diagonal
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still


def picture(scene: StageScene) -> Screen:
    selection = on_diagonal(Selection.of(scene))
    added = selection.attention.position_bias
    biases = np.zeros_like(selection.attention.scores) if added is None else added
    matrices = selection.cut(biases)
    chart = Chart(scene.display)
    matrix = np.where(np.isnan(selection.weights()[scene.place.head]), np.nan, matrices[scene.place.head])
    heatmap(
        chart.panel(),
        matrix,
        selection.queries,
        selection.keys,
        Scale.around(scene.colour, "B", matrix),
        legend=True,
    )
    seen = matrix[np.isfinite(matrix)] if np.isfinite(matrix).any() else matrices[scene.place.head]
    return scene.screen(
        {"low": number(float(seen.min())), "high": number(float(seen.max()))},
        chart=chart,
        table=lambda: selection.table(biases),
        worked=selection.worked(),
    )


SCREEN = ScreenSpec(
    part="bias",
    belongs=lambda model, stage: stage.is_self_attention and model.positions == "relative",
    place=places.on_example,
    picture=picture,
    formula=attention_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_positions_in_attention,
    prerendered=frozenset(),
    shows_flow=False,
)
