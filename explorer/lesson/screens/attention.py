"""The attention weights, seen in four ways."""

from collections.abc import Sequence

import torch

from explorer.analysis.measures import attentions, entropy
from explorer.figures import sentences
from explorer.figures.attention import token_lines
from explorer.figures.chart import Axis
from explorer.figures.drawing import Chip
from explorer.figures.multiples import enlarged_and_small, tiled
from explorer.figures.sentences import Line
from explorer.figures.style import OUTPUT, WINDOW, Rows, number, window
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.screens.gaze import Gaze
from explorer.lesson.view import link

WHOLE_MATRIX = 22  # tokens; a longer source gets a window, and shaded running text


def heads(scene: Scene) -> Screen:
    is_long = len(scene.run.source_tokens) > WHOLE_MATRIX and scene.stage.attention != "decoder"
    gaze = Gaze.of(scene, 7, 12) if is_long else Gaze.of(scene, WHOLE_MATRIX)  # the text needs room too
    copies = scene.numbered("head", scene.config.heads, scene.head)
    predicted = (
        scene.run.output_tokens[gaze.rows.start : gaze.rows.stop] if scene.stage.attention == "cross" else ()
    )
    chart = enlarged_and_small(
        scene.display, gaze.weights(), copies, gaze.queries, gaze.keys, gaze.scale, gaze.slots, predicted
    )
    drawing = None
    if len(gaze.columns) < len(gaze.all_keys.labels):  # the running text shows what the window leaves out
        row = gaze.attention.weights[scene.head, gaze.query].tolist()
        axis = gaze.all_keys if scene.in_decoder else gaze.all_queries
        drawing = sentences.lines(
            scene.display, Line(scene.say("label.shaded", **gaze.strongest()), shaded(axis, row)), size=15
        )
    return scene.screen(gaze.strongest(), chart=chart, drawing=drawing, worked=gaze.worked())


def reading(scene: Scene) -> Screen:
    run, gaze = scene.run, Gaze.of(scene)
    row = gaze.attention.weights[:, scene.step].mean(0)
    output = [
        Chip(run.output_tokens[n], OUTPUT, marked=n == scene.step, link=link(step=n + 1))
        for n in window(run.steps, scene.step, 14)
    ]
    best = int(row[:-1].argmax())  # the end token is not a word of the source
    source = shaded(
        gaze.all_keys._replace(links=[""] * len(row), marked=best), row.tolist(), numbers=len(row) <= 30
    )
    rows: Rows = [[scene.say("label.token"), scene.say("label.weight")]]
    rows += zip(run.source_tokens, row.tolist(), strict=True)
    lines = Line(scene.say("label.writing"), output), Line(scene.say("label.reading"), source)
    drawing = sentences.lines(
        scene.display, *lines, size=20 if scene.display.narrow or len(row) > WINDOW else 30, rows=rows
    )
    return scene.screen({"key": run.source_tokens[best], "weight": number(float(row[best]))}, drawing=drawing)


def lines(scene: Scene) -> Screen:
    gaze = Gaze.of(scene)
    drawing = token_lines(scene.display, gaze.weights()[scene.head], gaze.queries, gaze.keys)
    return scene.screen(gaze.strongest(), drawing=drawing, worked=gaze.worked())


def grid(scene: Scene) -> Screen:
    gaze = Gaze.of(scene, 14)
    layers = attentions(scene.trace, scene.stage.attention)
    down, across = (
        scene.numbered("layer", len(layers), scene.layer),
        scene.numbered("head", scene.config.heads, scene.head),
    )
    if len(gaze.columns) < len(gaze.all_keys.labels):
        across = across._replace(title=gaze.keys.title)
    chart = tiled(scene.display, torch.stack(list(map(gaze.weights, layers))), down, across, gaze.scale)
    spread = torch.stack([entropy(layer.weights[:, : len(scene.labels)]).mean(-1) for layer in layers])
    layer, head = divmod(int(spread.argmin()), scene.config.heads)
    return scene.screen(
        {"sharp_layer": layer + 1, "sharp_head": head + 1, "count": spread.numel()}, chart=chart
    )


def shaded(axis: Axis, weights: Sequence[float], numbers: bool = False) -> list[Chip]:
    heaviest = max(range(len(axis.labels) - 1), key=weights.__getitem__, default=0)  # the page scrolls to it
    return [
        Chip(
            label,
            axis.colour,
            weights[n] ** 0.5,  # so that the small weights of a long passage still show
            n == axis.marked,
            False,
            number(weights[n]) if numbers else "",
            axis.links[n],
            "in-view" * (n == heaviest),
        )
        for n, label in enumerate(axis.labels)
    ]
