"""The feed-forward network."""

from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import percent, window
from explorer.figures.units import sorted_units
from explorer.lesson import worked
from explorer.lesson.formulas import ACTIVATIONS
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.view import index
from explorer.model.trace import FeedForwardTrace

STRONGEST = 8


def units(scene: Scene) -> Screen:
    ffn: FeedForwardTrace = scene.recorded()
    before, after = ffn.pre_activation[scene.position], ffn.activated[scene.position]
    unit = index(scene.view.unit, len(before), int(before.argmax()))
    activation = ACTIVATIONS[scene.config.activation]
    names = list(scene.words("diagram.units", activation=activation).values())
    chart = sorted_units(
        scene.display, before, after, names, unit, [f"unit={n + 1}" for n in range(len(before))], scene.colour
    )
    active = int((before > 0).sum())
    values = {"active": active, "share": percent(active / len(before)), "activation": activation}
    return scene.screen(values, chart=chart, worked=worked.hidden_unit(scene, ffn, unit))


def tokens(scene: Scene) -> Screen:
    ffn: FeedForwardTrace = scene.recorded()
    strongest = (
        (ffn.pre_activation if ffn.gate is None else ffn.hidden)[scene.position]
        .topk(min(STRONGEST, scene.config.d_ffn))
        .indices.tolist()
    )
    unit = index(scene.view.unit, scene.config.d_ffn, strongest[0])
    shown = window(len(scene.labels), scene.position)
    matrix = ffn.hidden[shown.start : shown.stop, strongest]
    marked = strongest.index(unit) if scene.view.unit and unit in strongest else None
    columns = Axis(
        [f"#{n + 1}" for n in strongest],
        scene.say("label.strongest_units"),
        links=[f"unit={n + 1}" for n in strongest],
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
        digits=1 if len(shown) <= 16 else None,
    )
    excited = int((ffn.hidden[: len(scene.labels), strongest[0]] > 0).sum())
    values = {"unit": strongest[0] + 1, "excited": excited, "count": len(scene.labels)}
    return scene.screen(values, chart=chart, worked=worked.hidden_unit(scene, ffn, unit))
