"""Temperature and sampling: one step's probabilities, before and after they are reshaped."""

import numpy as np

from explorer.arrays import softmax
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import GREY, OUTPUT, percent
from explorer.figures.charts.bars import Series, bars
from explorer.inference.decoding.stepper import without_banned
from explorer.lesson.experiments.common.pictures import output_row
from explorer.lesson.experiments.common.record import ALL_CHANGES, WRITERS, Experiment
from explorer.lesson.experiments.common.runs import ids_link, rerun
from explorer.lesson.navigation.links import link
from explorer.lesson.scene import request
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Buttons, Control, Link, Screen, Slider

CANDIDATES = 6
BUTTONS = 4


def show(scene: Scene) -> Screen:
    run, view, step, spelling = scene.run, scene.view, scene.place.step, scene.checkpoint.target.spelling
    logits = run.step_logits[step]
    allowed = without_banned(logits, scene.checkpoint)
    raw, reshaped = softmax(logits), request.sampling(view).probabilities(allowed)
    named = {scene.say("experiment.sampling.raw"): raw, scene.say("experiment.sampling.reshaped"): reshaped}

    ranked = np.argsort(-allowed, kind="stable")
    ids, rest = ranked[:CANDIDATES].tolist(), ranked[CANDIDATES:]
    labels = list(map(spelling, ids))
    picks = [link(prefix=ids_link((*run.output_ids[:step], one)), target=None, step=step + 1) for one in ids]
    series = [
        Series(name, [*shares[ids].tolist(), float(shares[rest].sum())], colour, percent, (0, 1))
        for (name, shares), colour in zip(named.items(), (GREY, OUTPUT), strict=True)
    ]
    draw = link(seed=view.run.seed + 1, prefix=None, target=None)
    controls: list[Control] = [
        Slider(scene.say("ui.temperature"), "temperature", view.run.temperature, 0, 3, 0.1),
        Slider(
            "top-k", "top_k", view.run.top_k, 0, 20, shown="" if view.run.top_k else scene.say("ui.no_limit")
        ),
        Slider("top-p", "top_p", view.run.top_p, 0.05, 1, 0.05),
        Buttons("", [Link(scene.say("ui.sample_again" if view.run.seed else "ui.sample"), draw)]),
        Buttons(
            scene.say("experiment.sampling.pick"),
            [Link(labels[n], picks[n], ids[n] == run.output_ids[step]) for n in range(BUTTONS)],
        ),
    ]

    is_reshaped = (view.run.temperature, view.run.top_k, view.run.top_p) != (1, 0, 1)
    is_cut = view.run.top_k or view.run.top_p < 1
    values = {
        "best": labels[0],
        "before": percent(series[0].values[0]),
        "after": percent(series[1].values[0]),
    }
    return scene.screen(
        {},
        chart=bars(
            scene.display, Axis([*labels, scene.say("label.all_others")], links=[*picks, ""]), *series
        ),
        drawing=output_row(scene, scene.say("ui.output"), run, rerun(scene)),
        summary=scene.say(f"experiment.sampling.{'changed' if is_reshaped else 'unchanged'}", **values),
        aside=scene.say("experiment.sampling.kept", kept=f"{int((reshaped > 0).sum()):,}") if is_cut else "",
        table=lambda: tables.columns(
            list(map(spelling, ranked.tolist())), {name: shares[ranked] for name, shares in named.items()}
        ),
        controls=controls,
    )


EXPERIMENT = Experiment(
    name="sampling",
    order=110,
    show=show,
    shapes=WRITERS,
    stages=("softmax",),
    honours=ALL_CHANGES,
    pickers=frozenset({"step"}),
)
