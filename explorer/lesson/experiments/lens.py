"""The logit lens: the token that each layer would predict, were it the last."""

from itertools import groupby

import numpy as np

from explorer.analysis.lens import logit_lens
from explorer.arrays import Matrix
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import DECODER, ENCODER, INK, OUTPUT, percent, window
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.inference.any_shape import AnyRun
from explorer.lesson.experiments.common.abridging import GAP
from explorer.lesson.experiments.common.record import ALL_CHANGES, Experiment
from explorer.lesson.navigation.links import links
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Screen

MOST_NAMED = 6
MOST_LAYERS = 12  # of a deeper model, evenly spaced
TALL_CELLS = 4  # with more layers, a cell has room for one line


def show(scene: Scene) -> Screen:
    run, step, layers = scene.run, scene.place.step, scene.place.layers
    shown = window(run.steps, step, 3 if scene.display.narrow else 6)
    labels, shares = _best_guesses(scene, shown)
    drawn = sorted({round(n * (layers - 1) / (MOST_LAYERS - 1)) for n in range(MOST_LAYERS)})
    labels, shares, layers = [labels[n] for n in drawn], shares[drawn], len(drawn)
    between = "\n" if layers <= TALL_CELLS else " "
    texts = [
        [f"{label}{between}{percent(share)}" for label, share in zip(*row, strict=True)]
        for row in zip(labels, shares.tolist(), strict=True)
    ]
    rows = Axis(scene.numbered("layer", scene.place.layers).only(drawn).labels[::-1])
    columns = Axis(
        _read(run),
        scene.say("experiment.lens.columns"),
        DECODER if scene.place.in_decoder else ENCODER,
        links("step", run.steps),
        step,
    )
    chart, scale = Chart(scene.display), Scale(OUTPUT, scene.say("label.probability"))
    panel, column = chart.panel(), step - shown.start
    heatmap(panel, shares[::-1], rows, columns.within(shown), scale, texts=texts[::-1])
    panel.shape("rect", (column - 0.5, column + 0.5), (-0.5, layers - 0.5), INK, 3)
    best = [row[column] for row in labels]
    changing = best if layers <= MOST_NAMED else [label for label, _ in groupby(best)][-MOST_NAMED:]
    guesses = " → ".join(
        [GAP] * (changing[0] != best[0]) + [scene.say("experiments.token", label=one) for one in changing]
    )
    return scene.screen(
        {"guesses": guesses, "token": _read(run)[step]}, chart=chart, table=lambda: _table(scene)
    )


def _read(run: AnyRun) -> list[str]:
    """Return, for each step, the token whose vector makes the choice."""
    return [run.tokens(run.last_side)[row] for row in run.rows]


def _best_guesses(scene: Scene, steps: range) -> tuple[list[list[str]], Matrix]:
    """Return the best token and its probability, for each layer and step."""
    run = scene.run

    def best() -> tuple[Matrix, Matrix]:
        lenses = (logit_lens(run, step) for step in steps)
        shares, ids = zip(*((one.max(-1), one.argmax(-1)) for one in lenses), strict=True)
        return np.stack(shares, 1), np.stack(ids, 1)

    shares, ids = scene.engine.compute((logit_lens, run.request, steps), best)
    return [list(map(scene.checkpoint.target.spelling, row)) for row in ids.tolist()], shares


def _table(scene: Scene) -> tables.Table:
    labels, shares = _best_guesses(scene, range(scene.run.steps))
    token, probability = scene.say("label.token"), scene.say("label.probability")
    return tables.stacked(
        {
            name: tables.columns(_read(scene.run), {token: labels[n], probability: shares[n]})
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
