"""The learned table of positions."""

from explorer.analysis.measures import cosines
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import window
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.embedding.formulas import position_formula
from explorer.lesson.stages.embedding.positions import position_rows

SHOWN_DIMENSIONS = 32
LIKE_WAVES = 0.6  # a cosine; an unrelated table has about 0


def picture(scene: StageScene) -> Screen:
    rows, position = position_rows(scene), scene.place.position
    shown, dimensions = window(len(rows), position, 12), window(scene.config.d_model, 0, SHOWN_DIMENSIONS)
    tokens, spare = scene.token_axis(), [""] * (len(rows) - len(scene.labels))
    labels = [f"{n}:{label}".rstrip(":") for n, label in enumerate([*scene.labels, *spare])]
    axis = Axis(labels, scene.say("label.position"), scene.colour, [*tokens.links, *spare], position)
    columns = Axis([str(n + 1) if n % 5 == 0 else "" for n in dimensions], scene.say("label.dimension"))
    sample, chart = rows[shown][:, dimensions], Chart(scene.display)
    scale = Scale.around(scene.colour, scene.say("label.value"), sample)
    heatmap(chart.panel(), sample, axis.within(shown), columns, scale, legend=True)
    waves = scene.parameters.sinusoids(len(rows))
    began_as_waves = cosines(rows.flatten(), waves.flatten()) > LIKE_WAVES
    return scene.screen(
        {"position": position, "rows": f"{scene.config.learned_positions:,}", "shown": len(dimensions)},
        aside=scene.voice.caption("like_waves") if began_as_waves else "",
        chart=chart,
        table=lambda: tables.matrix(rows, labels),
    )


SCREEN = ScreenSpec(
    part="table",
    belongs=lambda model, stage: stage.kind == "embedding" and model.positions == "learned",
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
