"""Two sentences: where the decoder looked while it wrote each one's output."""

import torch

from explorer.figures import tables
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import DECODER, ENCODER, OUTPUT, text_width, window
from explorer.lesson.experiments.bench.abridging import abridged, differing_places, shortened
from explorer.lesson.experiments.bench.fields import misread, second_text
from explorer.lesson.experiments.bench.pictures import reading_weights
from explorer.lesson.experiments.bench.record import Experiment
from explorer.lesson.experiments.bench.rewording import replaced
from explorer.lesson.links import link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Control, Link, Screen
from explorer.lesson.view import index
from explorer.model.axes import Matrix
from explorer.running.runs import Run

ROWS, COLUMNS = 14, 12
SUMMARY_WIDTH = 22


def show(scene: Scene) -> Screen:
    other, tried = replaced(scene)
    field, second = second_text(scene, other)
    first = scene.run
    runs = {"A": first, "B": second}
    maps = {name: _weights(scene, run) for name, run in runs.items()}

    # Long sentences are shown in stretches, beginning with the one where they part.
    parting_step = _parting(first.output_tokens, second.output_tokens)
    parting_token = _parting(first.source_tokens, second.source_tokens)
    longest = max(first.steps, second.steps)
    stretches = list(dict.fromkeys(window(longest, step, ROWS) for step in range(longest)))
    parting = stretches.index(window(longest, parting_step, ROWS))
    chosen = index(scene.view.pick, len(stretches), parting)

    widest = max(text_width(label, 18) for label in second.output_tokens)
    chart, is_whole = Chart(scene.display), True
    for panel in chart.panels(list(runs), min(0.25, (widest + 50) / scene.display.width)):
        run, weights = runs[panel.title], maps[panel.title]
        steps = range(min(stretches[chosen].start, run.steps - 1), min(stretches[chosen].stop, run.steps))
        most_read = int(weights[steps, :-1].sum(0).argmax())
        tokens = window(len(run.source_tokens), parting_token if chosen == parting else most_read, COLUMNS)
        rows = Axis(run.output_tokens, scene.say("label.written") * panel.leftmost, OUTPUT).within(steps)
        columns = Axis(run.source_tokens, scene.say("label.keys_cross"), ENCODER).within(tokens)
        heatmap(panel, weights[steps][:, tokens], rows, columns, Scale(DECODER, scene.say("label.weight")))
        is_whole &= weights.shape == (len(steps), len(tokens))

    controls: list[Control] = [field]
    if len(stretches) > 1:
        options = [
            Link(f"{steps.start + 1}–{steps.stop}", link(pick=n + 1), n == chosen)
            for n, steps in enumerate(stretches)
        ]
        controls.append(Buttons(scene.say("experiment.compare.steps"), options))
    case = "differ" if first.output_ids != second.output_ids else "none_found" if tried else "same"
    outputs = {"first": _beside(first, second), "second": _beside(second, first)}
    summary = scene.say(f"experiment.compare.{case}", tried=tried, **outputs)
    return scene.screen(
        {},
        chart=chart,
        summary=summary if is_whole else scene.say("experiment.compare.part", before=summary),
        aside=misread(scene, field),
        table=_table(scene, runs, maps),
        controls=controls,
    )


def _weights(scene: Scene, run: Run) -> Matrix:
    """Each row as it was when its token was written."""
    if run.one_pass:
        return reading_weights(scene, run.trace)
    return torch.stack([reading_weights(scene, run.trace_at(step))[step] for step in range(run.steps)])


def _parting(first: list[str], second: list[str]) -> int:
    return min(differing_places(first, second), default=0)


def _beside(run: Run, other: Run) -> str:
    return shortened(abridged(run.text, [other.text], SUMMARY_WIDTH), 1.5 * SUMMARY_WIDTH)


def _table(scene: Scene, runs: dict[str, Run], maps: dict[str, Matrix]) -> tables.Table:
    """A row for each cell, since the two maps have different columns."""
    read, weight = scene.say("label.keys_cross"), scene.say("label.weight")
    return lambda: tables.stacked(
        {
            name: tables.columns(
                [written for written in run.output_tokens for _ in run.source_tokens],
                {read: run.source_tokens * run.steps, weight: maps[name].flatten()},
            )
            for name, run in runs.items()
        }
    )


EXPERIMENT = Experiment(
    name="compare",
    order=170,
    show=show,
    stages=("tokens", "encoder-output"),
    pickers=frozenset({"layer"}),
    last_layer=True,
)
