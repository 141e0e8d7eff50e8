"""The logit lens: the token that each decoder layer would predict, were it the last."""

from typing import TYPE_CHECKING

import torch

from explorer.analysis.lens import logit_lens
from explorer.figures import tables
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import DECODER, INK, OUTPUT, percent, window
from explorer.lesson.experiments.bench.record import ALL_CHANGES, Experiment
from explorer.lesson.links import links
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.model.axes import Matrix
from explorer.running import workshop

if TYPE_CHECKING:
    from pandas import DataFrame

TALL_CELLS = 4  # with more layers, a cell has room for one line


def show(scene: Scene) -> Screen:
    run, step, layers = scene.run, scene.place.step, scene.place.layers
    shown = window(run.steps, step, 3 if scene.display.narrow else 6)
    labels, shares = _best_guesses(scene, shown)
    between = "\n" if layers <= TALL_CELLS else " "
    texts = [
        [f"{label}{between}{percent(share)}" for label, share in zip(*row, strict=True)]
        for row in zip(labels, shares.tolist(), strict=True)
    ]
    rows = Axis(scene.numbered("layer", layers).labels[::-1])
    columns = Axis(
        run.decoder_tokens, scene.say("experiment.lens.columns"), DECODER, links("step", run.steps), step
    )
    chart, scale = Chart(scene.display), Scale(OUTPUT, scene.say("label.probability"))
    panel, column = chart.panel(), step - shown.start
    heatmap(panel, shares.flip(0), rows, columns.within(shown), scale, texts=texts[::-1])
    panel.shape("rect", (column - 0.5, column + 0.5), (-0.5, layers - 0.5), INK, 3)
    guesses = " → ".join(scene.say("bench.token", label=row[column]) for row in labels)
    return scene.screen({"guesses": guesses}, chart=chart, table=lambda: _table(scene))


def _best_guesses(scene: Scene, steps: range) -> tuple[list[list[str]], Matrix]:
    """For each layer and step: the token, and its probability."""
    run = scene.run

    def best() -> tuple[Matrix, Matrix]:
        shares, ids = zip(*(logit_lens(run, step).max(-1) for step in steps), strict=True)
        return torch.stack(shares, 1), torch.stack(ids, 1)

    shares, ids = workshop.shared((logit_lens, run.checkpoint, run.source_text, run.settings, steps), best)
    return [list(map(scene.checkpoint.target.spelling, row)) for row in ids.tolist()], shares


def _table(scene: Scene) -> "DataFrame":
    labels, shares = _best_guesses(scene, range(scene.run.steps))
    token, probability = scene.say("label.token"), scene.say("label.probability")
    return tables.stacked(
        {
            name: tables.columns(scene.run.decoder_tokens, {token: labels[n], probability: shares[n]})
            for n, name in enumerate(scene.numbered("layer", len(labels)).labels)
        }
    )


EXPERIMENT = Experiment(
    name="lens",
    order=140,
    show=show,
    stages=("linear",),
    honours=ALL_CHANGES,
    pickers=frozenset({"step"}),
)
