"""The feed-forward network."""

from explorer.arrays import largest
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import window
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.figures.charts.network import Unit, Values, network
from explorer.lesson.navigation.links import link, links
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import worked
from explorer.lesson.stages.common.formulas import ACTIVATIONS

STRONGEST = 8


def units(scene: StageScene) -> Screen:
    ffn, position = scene.block.ffn, scene.place.position
    before, after = ffn.pre_activation[position], ffn.activated[position]
    unit = index(scene.view.tour.unit, len(before), int(before.argmax()))
    values = {"active": f"{int((before > 0).sum()):,}", "activation": ACTIVATIONS[scene.config.activation]}
    words = scene.voice.words("diagram.units", **values) | {"does": scene.voice.caption("does")}
    w_1, w_2 = (scene.linear(name).weight for name in ("w_1", "w_2"))
    chart = network(
        scene.display,
        Values(ffn.input[position], before, after, ffn.output[position]),
        Unit(unit, w_1[unit], w_2[:, unit]),
        scene.parameters.activation,
        links("unit", len(before)),
        words,
        scene.colour,
    )
    columns = {words["before"]: before, words["after"]: after}
    return scene.screen(
        values,
        chart=chart,
        table=lambda: tables.columns(range(1, len(before) + 1), columns),
        worked=worked.hidden_unit(scene, unit),
    )


def tokens(scene: StageScene) -> Screen:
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
        worked=worked.hidden_unit(scene, unit),
    )
