"""Logit lens."""

import torch

from explorer.analysis.lens import logit_lens
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import DECODER, OUTPUT, window
from explorer.lesson.experiments.bench.record import ALL_CHANGES, Experiment
from explorer.lesson.links import link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.running import workshop


def show(scene: Scene) -> Screen:
    run, layers = scene.run, scene.config.decoder_layers
    shown = window(run.steps, scene.place.step, 3 if scene.display.narrow else 6)
    key = "lens", run.checkpoint, run.source_text, run.settings, shown
    best = workshop.shared(key, lambda: torch.stack([logit_lens(run, step) for step in shown], 1).max(-1))
    labels = [list(map(scene.checkpoint.target.spelling, row)) for row in best.indices.tolist()]
    texts = [
        [
            f"{label} {share:.0%}" if layers > 4 else f"{label}\n{share:.0%}"
            for label, share in zip(*pair, strict=True)
        ]
        for pair in zip(labels, best.values.tolist(), strict=True)
    ]
    rows = Axis(scene.numbered("layer", layers).labels[::-1])
    columns = Axis(
        run.decoder_tokens,
        scene.say("experiment.lens.columns"),
        DECODER,
        [link(step=n + 1) for n in range(run.steps)],
    ).within(shown)
    chart = Chart(scene.display)
    heatmap(
        chart.panel(),
        best.values.flip(0),
        rows,
        columns,
        Scale(OUTPUT, scene.say("label.probability")),
        texts=texts[::-1],
    )
    guesses = [row[scene.place.step - shown.start] for row in labels]
    return scene.screen({"guesses": " → ".join(guesses)}, chart=chart)


EXPERIMENT = Experiment(
    name="lens",
    order=140,
    show=show,
    stages=("linear",),
    honours=ALL_CHANGES,
    pickers=frozenset({"step"}),
)
