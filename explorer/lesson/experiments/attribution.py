"""Is attention the reason? Three measures of how much each source token mattered to one prediction."""

import numpy as np

from explorer.analysis.attribution import norm_weighted_attention
from explorer.arrays import lengths
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import DECODER, ENCODER, GREY, OUTPUT, percent, window
from explorer.figures.charts.bars import Series, bar_panels, span_of
from explorer.lesson.experiments.common.pictures import named_token, reading_weights
from explorer.lesson.experiments.common.record import ALL_CHANGES, Experiment
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Screen
from explorer.model import Part

COLOURS = {"raw": GREY, "weighted": DECODER, "gradient": OUTPUT}


def show(scene: Scene) -> Screen:
    run, step, layer = scene.run, scene.place.step, scene.place.layer
    tokens = run.read_by(step)
    gradient = lengths(scene.engine.gradient_times_input(run, step).astype(float))
    is_read = not scene.is_off(Part.CROSS_ATTENTION)
    measures = {
        "raw": reading_weights(scene, run.trace_at(step))[run.rows[step]],
        "weighted": norm_weighted_attention(run, scene.parameters, layer, step)
        if is_read
        else np.zeros(len(tokens)),
        "gradient": gradient,
    }
    measures = {name: values[: len(tokens)] for name, values in measures.items()}
    shares = {name: np.nan_to_num(values / (values.sum() or 1)) for name, values in measures.items()}
    titles = {name: scene.say(f"experiment.attribution.{name}") for name in shares}

    shown = window(len(tokens), int(shares["weighted"].argmax()))
    span = span_of(*(values.tolist() for values in shares.values()))
    series = [
        Series(titles[name], one[shown].tolist(), COLOURS[name], percent, span)
        for name, one in shares.items()
    ]
    nothing = scene.say("experiment.attribution.nothing")
    largest = {
        name: named_token(scene, tokens, int(values.argmax()), shown) if values.any() else nothing
        for name, values in shares.items()
    }
    case = "largest" if any(values.any() for values in shares.values()) else "unread"
    rows = Axis(tokens, scene.say("label.keys_cross"), ENCODER).within(shown)
    return scene.screen(
        {},
        chart=bar_panels(scene.display, rows, *series),
        summary=scene.say(f"experiment.attribution.{case}", **largest),
        table=lambda: tables.columns(tokens, {titles[name]: values for name, values in shares.items()}),
    )


EXPERIMENT = Experiment(
    name="attribution",
    order=160,
    show=show,
    stages=("cross-attention",),
    stages_alone=("encoder-output", "decoder-output"),
    needs_gradients=True,
    honours=ALL_CHANGES,
    pickers=frozenset({"layer", "step"}),
    last_layer=True,
)
