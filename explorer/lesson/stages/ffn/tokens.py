"""Which tokens excite which units."""

from explorer.arrays import largest
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import window
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.ffn.unit import ffn_formula, hidden_unit

STRONGEST = 8


def picture(scene: StageScene) -> Screen:
    ffn = scene.block.ffn
    strongest = largest(ffn.hidden[scene.place.position], STRONGEST)
    unit = index(scene.view.tour.unit, scene.config.d_ffn, strongest[0])
    shown = window(len(scene.labels), scene.place.position)
    matrix = ffn.hidden[shown.start : shown.stop, strongest]
    marked = strongest.index(unit) if scene.view.tour.unit and unit in strongest else None
    columns = Axis(
        [f"#{n + 1}" for n in strongest],
        scene.say("label.strongest_units"),
        links=[link(unit=n + 1) for n in strongest],
        marked=marked,
    )
    scale = Scale.around(scene.colour, scene.say("label.value"), matrix)._replace(
        signed=bool((matrix < 0).any())
    )
    chart = Chart(scene.display)
    heatmap(
        chart.panel(),
        matrix,
        scene.token_axis().within(shown),
        columns,
        scale,
        legend=True,
        digits=1,
    )
    values = {"unit": strongest[0] + 1, "excited": int((matrix[:, 0] > 0).sum()), "count": len(shown)}
    return scene.screen(
        values,
        summary=scene.voice.caption(
            "summary" if matrix[scene.place.position - shown.start, 0] > 0 else "silent", **values
        ),
        chart=chart,
        table=lambda: tables.matrix(ffn.hidden[:, strongest], scene.labels, columns.labels),
        worked=hidden_unit(scene, unit),
    )


SCREEN = ScreenSpec(
    part="tokens",
    belongs=lambda _, stage: stage.kind == "ffn",
    place=places.on_example,
    picture=picture,
    formula=ffn_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
