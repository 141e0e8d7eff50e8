"""The same sentence at each recorded point of training."""

import torch

from explorer.errors import Problem
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.learning import learning_curve
from explorer.figures.sentences import Line
from explorer.figures.style import DECODER, ENCODER, OUTPUT, window
from explorer.lesson.experiments.bench import UNCHANGED, comparison
from explorer.lesson.request import training_record
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Link, Menu, Screen, Slider
from explorer.lesson.view import index, link

SHOWN_STEPS = 10


def training(scene: Scene) -> Screen:
    checkpoint = scene.checkpoint
    record = training_record(checkpoint)
    points = record["points"] if record else []
    sentences = (
        [text for text in points[-1]["attempts"] if all(text in point["attempts"] for point in points)]
        if points
        else []
    )
    if not record or not sentences:
        raise Problem("no_record")
    chosen = index(scene.view.point, len(points))
    point = points[chosen]
    text = next(
        (text for text in (scene.view.other, scene.run.source_text) if text in sentences), sentences[0]
    )
    attempt = point["attempts"][text]

    chart = Chart(scene.display)
    chart.phone_height = 620
    boxes = (
        [((0, 0.42), (0.76, 1)), ((0.58, 1), (0.76, 1)), ((0, 1), (0, 0.6))]
        if scene.display.narrow
        else [((0, 0.3), (0.61, 1)), ((0, 0.3), (0, 0.39)), ((0.5, 1), (0, 1))]
    )
    loss, score, attention = (
        chart.panel(*box, title)
        for box, title in zip(boxes, scene.words("diagram.training").values(), strict=True)
    )
    scores = {
        name: [(one["step"], one["dev"][name]) for one in points if name in one["dev"]]
        for name in points[-1]["dev"]
        if "chrF" in name
    }
    learning_curve(loss, {loss.title: record["loss"]}, point["step"], points[-1]["step"])
    learning_curve(score, scores, point["step"], points[-1]["step"])
    score.name(score.x, scene.say("experiment.training.updates"))

    written, source = (
        checkpoint.target.labels(attempt["ids"]),
        checkpoint.source.labels(checkpoint.source.encode(text)),
    )
    rows, columns = window(len(written), 0, SHOWN_STEPS), window(len(source), 0)
    weights = torch.tensor(attempt["cross_attention"][scene.layer])[: rows.stop, : columns.stop]
    axes = (
        Axis(written, "", OUTPUT).within(rows)._replace(title=""),
        Axis(source, scene.say("label.keys_cross"), ENCODER).within(columns),
    )
    heatmap(attention, weights, *axes, Scale(DECODER, scene.say("label.weight")))

    updates = f"{point['step']:,}"
    controls = [
        Slider(scene.say("experiment.training.updates"), "point", chosen + 1, 1, len(points), shown=updates),
        Menu(
            scene.say("experiment.training.sentence"),
            [Link(one, link(other=one), one == text) for one in sentences],
        ),
        Buttons(
            "",
            [
                Link(
                    scene.say("experiment.training.untrained"),
                    link(**UNCHANGED | {"experiment": "", "stage": "overview", "untrained": "1"}),
                )
            ],
        ),
    ]
    output = attempt["text"][:40] + ("…" if len(attempt["text"]) > 40 else "")
    drawing = comparison(scene, Line(text, output or "∅"), size=22)
    return scene.screen(
        {"updates": updates, "output": output}, chart=chart, drawing=drawing, controls=controls
    )
