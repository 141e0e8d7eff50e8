"""Before training."""

import torch

from explorer.checkpoints.record import Attempt, Record
from explorer.errors import Problem
from explorer.figures.chart import Axis, Chart, Panel
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.learning import learning_curve
from explorer.figures.sentences import Line
from explorer.figures.style import DECODER, ENCODER, OUTPUT, number, window
from explorer.lesson.experiments.bench.pictures import comparison, shortened
from explorer.lesson.experiments.bench.record import Experiment, Guesses
from explorer.lesson.links import link
from explorer.lesson.request import training_record
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Link, Menu, Screen, Slider
from explorer.lesson.view import index

SHOWN_STEPS = 10
# Where the loss, the score and the attention go: the span across, and the span up.
WIDE = [((0, 0.27), (0.61, 1)), ((0, 0.27), (0, 0.39)), ((0.455, 1), (0, 1))]
NARROW = [((0, 0.42), (0.76, 1)), ((0.58, 1), (0.76, 1)), ((0, 1), (0, 0.53))]


def show(scene: Scene) -> Screen:
    record = training_record(scene.checkpoint)
    if not record or not record["loss"] or not (sentences := _always_watched(record)):
        raise Problem("no_record")
    chosen = index(scene.view.point, len(record["points"]))
    point = record["points"][chosen]
    text = next(text for text in (scene.view.other, scene.run.source_text, *sentences) if text in sentences)
    attempt = point["attempts"][text]

    chart = Chart(scene.display)
    chart.phone_height = 580
    boxes, titles = NARROW if scene.display.narrow else WIDE, scene.voice.words("diagram.training").values()
    loss, score, attention = (chart.panel(*box, title) for box, title in zip(boxes, titles, strict=True))
    last = record["points"][-1]["step"]
    learning_curve(loss, {loss.title: record["loss"]}, point["step"], last)
    learning_curve(score, _dev_scores(record), point["step"], last)
    score.name(score.x, scene.say("experiment.training.updates"))
    _draw_attention(scene, attention, text, attempt)

    updates = f"{point['step']:,}"
    untrained = link(experiment=None, stage="overview", untrained=1)
    choices = [Link(one, link(text=one, other=""), one == text) for one in sentences]
    controls = [
        Slider(
            scene.say("experiment.training.updates"),
            "point",
            chosen + 1,
            1,
            len(record["points"]),
            shown=updates,
        ),
        Menu(scene.say("experiment.training.sentence"), choices),
        Buttons("", [Link(scene.say("experiment.training.untrained"), untrained)]),
    ]
    caption = scene.say("experiment.training.output", updates=updates, text=text)
    drawing = comparison(scene, Line(caption, shortened(attempt["text"], 41) or "∅"), size=22)
    _, error = min(record["loss"], key=lambda entry: abs(entry[0] - point["step"]))
    values = {"updates": updates, "error": number(error, 1)}
    return scene.screen(values, chart=chart, drawing=drawing, controls=controls)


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
    source, target = scene.checkpoint.source, scene.checkpoint.target
    rows = Axis(target.labels(attempt["ids"])[:SHOWN_STEPS], "", OUTPUT)
    columns = Axis(source.labels(source.encode(text)), scene.say("label.keys_cross"), ENCODER)
    shown = window(len(columns.labels), 0)
    weights = torch.tensor(attempt["cross_attention"][scene.place.layer])[:SHOWN_STEPS, : shown.stop]
    scale = Scale(DECODER, scene.say("label.weight"))
    low, high = panel.y["domain"]  # on a phone, the curves sit above
    beside = {"y": (low + high) / 2, "len": 0.8 * (high - low)}
    heatmap(panel, weights, rows, columns.within(shown), scale, legend=True, legend_at=beside)


EXPERIMENT = Experiment(
    name="training",
    order=80,
    show=show,
    guesses=Guesses(("rough", "copy", "meaningless"), usual="meaningless"),
    stages=("overview",),
    honours=frozenset(),
    requires=lambda checkpoint: None if training_record(checkpoint) else Problem("no_record"),
    last_layer=True,
    pickers=frozenset({"layer"}),
)
