"""Dividing by √dₖ: one head's weights with the division and without it."""

import numpy as np

from explorer.analysis.measures import entropy, input_attention
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import DECODER, ENCODER, number, window
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.inference.any_shape import AnyRun
from explorer.lesson.experiments.common.pictures import output_row
from explorer.lesson.experiments.common.record import Experiment, Finding
from explorer.lesson.experiments.common.runs import rerun, walk_link
from explorer.lesson.scene.scene import Scene
from explorer.lesson.wording.guessing import Guesses
from explorer.model import Part

SCALING = frozenset({Part.SCALING})
SHOWN_TOKENS = 12
VISIBLE = 0.1  # a change in the rows' largest weights


def show(scene: Scene) -> Finding:
    scaled, unscaled, place = scene.run, rerun(scene, off=SCALING), scene.place
    maps = {
        scene.say(f"experiment.scaling.{state}"): input_attention(run)[place.layer, place.head]
        for state, run in (("on", scaled), ("off", unscaled))
    }
    tokens = scaled.source_tokens
    shown, colour = window(len(tokens), place.token, SHOWN_TOKENS), DECODER if place.in_decoder else ENCODER
    rows = Axis(tokens, scene.say("label.queries_encoder"), colour).within(shown)
    columns = Axis(tokens, scene.say("label.keys_encoder"), colour).within(shown)
    chart, scale = Chart(scene.display), Scale(colour, scene.say("label.weight"))
    panels = chart.panels(list(maps))
    for panel, weights in zip(panels, maps.values(), strict=True):
        heatmap(panel, weights[shown][:, shown], rows, columns, scale, legend=panel is panels[-1])
        if not panel.leftmost:
            panel.unlabel(panel.y)

    before, after = (float(np.nan_to_num(weights[shown]).max(-1).mean()) for weights in maps.values())
    summary = "whole" if len(shown) == len(tokens) else "part"
    caption = scene.say("experiment.scaling.output")
    screen = scene.screen(
        {"before": number(_mean_entropy(scaled)), "after": number(_mean_entropy(unscaled))},
        summary=scene.say(f"experiment.scaling.{summary}", before=number(before), after=number(after)),
        chart=chart,
        drawing=output_row(scene, caption, unscaled, scaled, walk_link(scene, unscaled)),
        table=lambda: tables.stacked(
            {name: tables.matrix(one, tokens, tokens) for name, one in maps.items()}
        ),
    )
    rise = after - before
    return Finding(screen, "same" if abs(rise) < VISIBLE else "collapse" if rise > 0 else "spread")


def _mean_entropy(run: AnyRun) -> float:
    return float(entropy(np.nan_to_num(input_attention(run))).mean())


EXPERIMENT = Experiment(
    name="scaling",
    order=40,
    show=show,
    guesses=Guesses(("same", "spread", "collapse"), usual="collapse"),
    stages=("encoder-attention",),
    stages_alone=("masked-attention",),
    compares=SCALING,
    in_first_stack=True,
    pickers=frozenset({"layer", "head", "token"}),
)
