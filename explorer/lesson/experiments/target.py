"""Your own target: the probability that the model gives to each token of a typed output."""

from decimal import Decimal

import numpy as np

from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import OUTPUT, percent, window
from explorer.figures.charts.bars import Series, bars
from explorer.lesson.experiments.common.fields import target_field
from explorer.lesson.experiments.common.pictures import named_token
from explorer.lesson.experiments.common.record import ALL_CHANGES, WRITERS, Experiment
from explorer.lesson.experiments.common.runs import log_probabilities
from explorer.lesson.navigation.links import links
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Screen


def show(scene: Scene) -> Screen:
    field, run, name = target_field(scene), scene.run, scene.say("label.probability")
    logs, shown = log_probabilities(run), window(run.steps, scene.place.step)
    written = [percent(Decimal(one).exp()) for one in logs.tolist()]
    least = int(logs.argmin())
    rows = Axis(run.output_tokens, links=links("step", run.steps)).within(shown)
    series = Series(
        name, np.exp(logs[shown]).tolist(), OUTPUT, span=(0, 1), texts=[written[n] for n in shown]
    )
    values = {
        "least": named_token(scene, run.output_tokens, least, shown),
        "share": written[least],
        "whole": percent(Decimal(float(logs.sum())).exp()),
    }
    return scene.screen(
        values,
        chart=bars(scene.display, rows, series, axis_title=scene.say("experiment.target.axis")),
        table=lambda: tables.columns(
            run.output_tokens, {name: np.exp(logs), scene.say("label.log_probability"): logs}
        ),
        controls=[field],
    )


EXPERIMENT = Experiment(
    name="target",
    order=120,
    show=show,
    shapes=WRITERS,
    stages=("decoder-embedding",),
    honours=ALL_CHANGES,
    pickers=frozenset({"step"}),
)
