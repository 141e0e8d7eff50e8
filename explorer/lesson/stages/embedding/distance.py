"""How alike the vectors of two positions are."""

from explorer.analysis.measures import similarity
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import number, window
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.embedding.formulas import position_formula
from explorer.lesson.stages.embedding.positions import position_rows


def picture(scene: StageScene) -> Screen:
    whole = similarity(position_rows(scene))
    count = len(whole)
    shown = window(count, scene.place.position)
    matrix = whole[shown][:, shown]
    axis = Axis([str(n) for n in shown], scene.say("label.position"), scene.colour)
    chart = Chart(scene.display)
    scale = Scale(scene.colour, scene.say("label.similarity"), bottom=float(matrix.min()))
    digits = 2 if len(shown) <= (8 if scene.display.narrow else 14) else None
    heatmap(
        chart.panel(),
        matrix,
        axis._replace(marked=scene.place.position - shown.start),
        axis,
        scale,
        legend=True,
        digits=digits,
    )
    near, far = number(float(matrix[0, 1])), number(float(matrix[0, -1]))
    values = {"near": near, "far": far, "apart": len(shown) - 1, "first": shown[0], "last": shown[-1]}
    comes_round = scene.model.positions == "sinusoidal" and matrix[0, 2:].max() > matrix[0, 1]
    return scene.screen(
        values,
        title=scene.voice.caption("comes_round" if comes_round else "title"),
        aside=scene.voice.caption("few_waves") if comes_round else "",
        chart=chart,
        table=lambda: tables.matrix(whole, range(count), range(count)),
    )


SCREEN = ScreenSpec(
    part="distance",
    belongs=lambda model, stage: stage.kind == "embedding" and model.positions in ("sinusoidal", "learned"),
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
