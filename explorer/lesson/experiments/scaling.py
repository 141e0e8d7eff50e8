"""Dividing by √dₖ: one head's weights with the division and without it."""

import torch

from explorer.analysis.measures import attentions, entropy
from explorer.figures import tables
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import ENCODER, number, window
from explorer.lesson.experiments.bench.pictures import output_row
from explorer.lesson.experiments.bench.record import Experiment, Finding, Guesses
from explorer.lesson.experiments.bench.runs import rerun, walk_link
from explorer.lesson.scene import Scene
from explorer.model import Part
from explorer.running.runs import Run

SCALING = frozenset({Part.SCALING})
SHOWN_TOKENS = 12
VISIBLE = 0.1  # a change in the rows' largest weights


def show(scene: Scene) -> Finding:
    scaled, unscaled, place = scene.run, rerun(scene, off=SCALING), scene.place
    maps = {
        scene.say(f"experiment.scaling.{state}"): attentions(run.trace, "encoder")[place.layer].weights[
            place.head
        ]
        for state, run in (("on", scaled), ("off", unscaled))
    }
    tokens = scaled.source_tokens
    shown = window(len(tokens), place.token, SHOWN_TOKENS)
    rows = Axis(tokens, scene.say("label.queries_encoder"), ENCODER).within(shown)
    columns = Axis(tokens, scene.say("label.keys_encoder"), ENCODER).within(shown)
    chart, scale = Chart(scene.display), Scale(ENCODER, scene.say("label.weight"))
    panels = chart.panels(list(maps))
    for panel, weights in zip(panels, maps.values(), strict=True):
        heatmap(panel, weights[shown][:, shown], rows, columns, scale, legend=panel is panels[-1])
        if not panel.leftmost:
            panel.unlabel(panel.y)

    before, after = (float(weights[shown].amax(-1).mean()) for weights in maps.values())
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


def _mean_entropy(run: Run) -> float:
    return float(torch.stack([entropy(one.weights) for one in attentions(run.trace, "encoder")]).mean())


EXPERIMENT = Experiment(
    name="scaling",
    order=40,
    show=show,
    guesses=Guesses(("same", "spread", "collapse"), usual="collapse"),
    stages=("encoder-attention",),
    compares=SCALING,
    side="encoder",
    pickers=frozenset({"layer", "head", "token"}),
)
