"""The feed-forward network."""

from explorer.figures import tables
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import window
from explorer.figures.units import sorted_units
from explorer.lesson import worked
from explorer.lesson.formulas import ACTIVATIONS
from explorer.lesson.links import link, links
from explorer.lesson.screen import Screen
from explorer.lesson.stage_scene import StageScene
from explorer.lesson.view import index

STRONGEST = 8


def units(scene: StageScene) -> Screen:
    ffn = scene.block.ffn
    before, after = ffn.pre_activation[scene.place.position], ffn.activated[scene.place.position]
    unit = index(scene.view.unit, len(before), int(before.argmax()))
    activation = ACTIVATIONS[scene.config.activation]
    active = int((before > 0).sum())
    words = scene.voice.words("diagram.units", activation=activation, active=f"{active:,}")
    chart = sorted_units(scene.display, before, after, words, unit, links("unit", len(before)), scene.colour)
    values = {"active": f"{active:,}", "activation": activation}
    columns = {words["before"]: before, words["after"]: after}
    return scene.screen(
        values,
        chart=chart,
        table=lambda: tables.columns(range(1, len(before) + 1), columns),
        worked=worked.hidden_unit(scene, unit),
    )


def tokens(scene: StageScene) -> Screen:
    ffn = scene.block.ffn
    strongest = ffn.hidden[scene.place.position].topk(min(STRONGEST, scene.config.d_ffn)).indices.tolist()
    unit = index(scene.view.unit, scene.config.d_ffn, strongest[0])
    shown = window(len(scene.labels), scene.place.position)
    matrix = ffn.hidden[shown.start : shown.stop, strongest]
    marked = strongest.index(unit) if scene.view.unit and unit in strongest else None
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
