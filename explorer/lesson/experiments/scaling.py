"""Dividing by √dₖ."""

import torch

from explorer.analysis.measures import attentions, entropy
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import ENCODER, number, window
from explorer.lesson.experiments.bench.pictures import comparison, output_line
from explorer.lesson.experiments.bench.record import Experiment, Guesses
from explorer.lesson.experiments.bench.runs import rerun, walk_link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.model import Part


def show(scene: Scene) -> Screen:
    runs = rerun(scene), rerun(scene, off=frozenset({Part.SCALING}))
    layer, shown = (
        min(scene.place.layer, scene.config.encoder_layers - 1),
        window(len(scene.run.source_tokens), scene.place.token, 12),
    )
    tokens = Axis(scene.run.source_tokens, colour=ENCODER)
    rows, columns = (
        tokens._replace(title=scene.say(f"label.{name}_encoder")).within(shown)
        for name in ("queries", "keys")
    )
    chart = Chart(scene.display)
    for panel, run in zip(
        chart.panels([scene.say(f"experiment.scaling.{name}") for name in ("on", "off")]), runs, strict=True
    ):
        weights = run.trace.encoder.layers[layer].self_attention.weights[
            scene.place.head, shown.start : shown.stop, shown.start : shown.stop
        ]
        heatmap(
            panel, weights, rows, columns, Scale(ENCODER, scene.say("label.weight")), legend=run is runs[1]
        )
        if not panel.leftmost:
            panel.unlabel(panel.y)
    before, after = (
        torch.stack([entropy(one.weights) for one in attentions(run.trace, "encoder")]).mean() for run in runs
    )
    drawing = comparison(
        scene,
        output_line(
            scene, scene.say("experiment.scaling.output"), runs[1], runs[0], walk_link(scene, runs[1])
        ),
        size=18,
    )
    return scene.screen(
        {"before": number(float(before)), "after": number(float(after))}, chart=chart, drawing=drawing
    )


EXPERIMENT = Experiment(
    name="scaling",
    order=40,
    show=show,
    guesses=Guesses(("same", "spread", "collapse"), usual="collapse"),
    stages=("encoder-attention",),
    compares=frozenset({Part.SCALING}),
    side="encoder",
    pickers=frozenset({"layer", "head", "token"}),
)
