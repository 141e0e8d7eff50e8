"""Before training: the same sentence at each recorded point of training."""

import torch

from explorer.checkpoints import Checkpoint
from explorer.checkpoints.record import Attempt, Record
from explorer.errors import Problem
from explorer.figures.chart import Axis, Chart, Panel
from explorer.figures.drawing import Chip, Drawing
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.learning import curves_table, learning_curve
from explorer.figures.sentences import Line
from explorer.figures.style import DECODER, ENCODER, GREY, OUTPUT, number, window
from explorer.lesson.experiments.bench.abridging import shortened
from explorer.lesson.experiments.bench.pictures import comparison, output_line
from explorer.lesson.experiments.bench.record import Experiment, Finding, Guesses
from explorer.lesson.links import link
from explorer.lesson.request import before_training, shared_run, training_record
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Control, Link, Menu, Slider
from explorer.lesson.view import index
from explorer.running.decoding.stepper import without_banned
from explorer.running.runs import Run, Settings

SHOWN_STEPS = 10
OUTPUT_WIDTH = 30
CANDIDATES = 6
# Where each panel goes: the span across, and the span up.
WIDE = {"loss": ((0, 0.27), (0.61, 1)), "score": ((0, 0.27), (0, 0.39)), "attention": ((0.455, 1), (0, 1))}
NARROW = {"loss": ((0, 0.42), (0.76, 1)), "score": ((0.58, 1), (0.76, 1)), "attention": ((0, 1), (0, 0.53))}


def show(scene: Scene) -> Finding:
    record = training_record(scene.checkpoint)
    assert record
    points, sentences, own = record["points"], _always_watched(record), scene.run.source_text
    chosen = index(scene.view.point, len(points))
    step = points[chosen]["step"]
    text = next(text for text in (scene.view.other, own, *sentences) if text in sentences)
    attempt = points[chosen]["attempts"][text]

    chart = Chart(scene.display)
    chart.phone_height = 580
    panels = {
        name: chart.panel(*box, scene.say(f"experiment.training.panel.{name}"))
        for name, box in (NARROW if scene.display.narrow else WIDE).items()
    }
    losses, scores = {panels["loss"].title: record["loss"]}, _dev_scores(record)
    learning_curve(panels["loss"], losses, step, points[-1]["step"])
    learning_curve(panels["score"], scores, step, points[-1]["step"])
    updates = scene.say("experiment.training.updates")
    panels["score"].name(panels["score"].x, updates)
    _draw_attention(scene, panels["attention"], text, attempt)

    untrained = link(experiment=None, stage="overview", untrained=1)
    choices = [Link(one, link(other=one), one == text) for one in sentences]
    controls: list[Control] = [
        Slider(updates, "point", chosen + 1, 1, len(points), shown=f"{step:,}"),
        Menu(scene.say("experiment.training.sentence"), choices),
        Buttons("", [Link(scene.say("experiment.training.untrained"), untrained)]),
    ]
    _, error = min(record["loss"], key=lambda entry: abs(entry[0] - step))
    values = {"updates": f"{step:,}", "error": number(error, 1), "text": text}
    caption = scene.say("experiment.training.output", **values)
    whose = "own" if text == own else "chosen" if own in sentences else "not_recorded"
    drawing, aside = comparison(scene, Line(caption, shortened(attempt["text"], OUTPUT_WIDTH) or "∅")), ""
    if step == 0 and (start := _replayed_start(scene, text, attempt)):
        drawing, aside = _chance_picks(scene, start, caption)
    screen = scene.screen(
        {},
        chart=chart,
        drawing=drawing,
        aside=aside,
        summary=scene.say(f"experiment.training.{whose}", **values),
        table=curves_table(losses | scores, updates),
        controls=controls,
    )
    return Finding(screen, _outcome(record, text))


def _replayed_start(scene: Scene, text: str, attempt: Attempt) -> Run | None:
    """The record holds no probabilities. Its seed gives the first weights, unless it began from others."""
    run = shared_run(before_training(scene.checkpoint), text, Settings(target=tuple(attempt["ids"])))
    picks = without_banned(run.step_logits, scene.checkpoint).argmax(-1)
    return run if picks.tolist() == attempt["ids"] else None


def _chance_picks(scene: Scene, start: Run, caption: str) -> tuple[Drawing, str]:
    """The first token's rivals, and then the output."""
    logits, spelling = start.step_logits[0], scene.checkpoint.target.spelling
    shares, count = logits.softmax(-1), 3 if scene.display.narrow else CANDIDATES
    best = without_banned(logits, scene.checkpoint).topk(count).indices.tolist()
    rivals = [
        Chip(spelling(token), OUTPUT if token == best[0] else GREY, below=f"{shares[token]:.3%}")
        for token in best
    ]
    drawing = comparison(
        scene,
        Line(scene.say("experiment.training.candidates"), rivals),
        output_line(caption, start, room=count - 1, scored=True),
        size=16,
    )
    echoes = start.steps > 1 and len(set(start.output_ids)) == 1
    return drawing, scene.say("experiment.training.echo") if echoes else ""


def _outcome(record: Record, text: str) -> str | None:
    """What was written before the first update, judged by what is written after the last."""
    points = record["points"]
    first, last = points[0]["attempts"][text], points[-1]["attempts"][text]
    if points[0]["step"] > 0:
        return None
    if first["text"] == text:
        return "copy"
    found_early = set(first["ids"]) & set(last["ids"])
    return "rough" if 2 * len(found_early) > len(set(last["ids"])) else "meaningless"


def _why_not(checkpoint: Checkpoint) -> Problem | None:
    record = training_record(checkpoint)
    return None if record and record["loss"] and _always_watched(record) else Problem("no_record")


def _always_watched(record: Record) -> list[str]:
    """The sentences that every point recorded."""
    points = record["points"]
    latest = points[-1]["attempts"] if points else {}
    return [text for text in latest if all(text in point["attempts"] for point in points)]


def _dev_scores(record: Record) -> dict[str, list[tuple[int, float]]]:
    points = record["points"]
    return {
        name: [(point["step"], point["dev"][name]) for point in points if name in point["dev"]]
        for name in points[-1]["dev"]
        if "chrF" in name
    }


def _draw_attention(scene: Scene, panel: Panel, text: str, attempt: Attempt) -> None:
    rows = Axis(scene.checkpoint.target.labels(attempt["ids"]), "", OUTPUT)
    columns = Axis(scene.checkpoint.source.text_labels(text), scene.say("label.keys_cross"), ENCODER)
    steps, tokens = range(min(len(rows.labels), SHOWN_STEPS)), window(len(columns.labels), 0)
    weights = torch.tensor(attempt["cross_attention"][scene.place.layer])[: steps.stop, : tokens.stop]
    scale = Scale(DECODER, scene.say("label.weight"))
    low, high = panel.y["domain"]  # on a phone, the curves sit above
    beside = {"y": (low + high) / 2, "len": 0.8 * (high - low)}
    heatmap(panel, weights, rows.only(steps), columns.within(tokens), scale, legend=True, legend_at=beside)


EXPERIMENT = Experiment(
    name="training",
    order=80,
    show=show,
    guesses=Guesses(("rough", "copy", "meaningless"), usual="meaningless"),
    stages=("overview",),
    honours=frozenset(),
    requires=_why_not,
    pickers=frozenset({"layer"}),
    last_layer=True,
)
