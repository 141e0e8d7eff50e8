"""Embeddings and positional encoding, on either side."""

import torch

from explorer.analysis.measures import nearest, similarity
from explorer.figures.bars import Series, bars
from explorer.figures.chart import Axis, Chart
from explorer.figures.drawing import Chip
from explorer.figures.generation import shifted_rows
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import DECODER, OUTPUT, number, window
from explorer.figures.waves import sine_waves
from explorer.lesson import worked
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.view import index, link
from explorer.model.positions import sinusoids

SHOWN_DIMENSIONS = 16
SAMPLES_PER_TOKEN = 12


def shift(scene: Scene) -> Screen:
    run = scene.run
    shown = window(scene.step + 1, scene.step, 4 if scene.display.narrow else 7)
    read = [
        Chip(
            run.decoder_tokens[n],
            DECODER,
            marked=n == scene.step,
            below=scene.say("label.step_n", n=n + 1),
            link=link(step=n + 1),
        )
        for n in shown
    ]
    predicted = [
        Chip(run.output_tokens[n], OUTPUT, marked=n == scene.step, link=link(step=n + 1)) for n in shown
    ]
    drawing = shifted_rows(scene.display, read, predicted, scene.words("diagram.shift"))
    return scene.screen({"start": run.decoder_tokens[0]}, drawing=drawing)


def total(scene: Scene) -> Screen:
    embedding, d_model = scene.stack.embedding, scene.config.d_model
    matrices = {"word": embedding.scaled}
    if embedding.positions is not None:
        matrices |= {"position": embedding.positions, "total": embedding.output}
    shown = window(len(scene.labels), scene.position)
    dimensions = range(0, d_model, max(1, d_model // SHOWN_DIMENSIONS))
    unit = index(scene.view.unit, d_model)
    marked = dimensions.index(unit) if scene.view.unit and unit in dimensions else None
    columns = Axis(
        [str(n + 1) for n in dimensions],
        scene.say("label.dimension"),
        links=[link(unit=n + 1) for n in dimensions],
        marked=marked,
    )
    samples = [matrix[shown.start : shown.stop, :: dimensions.step] for matrix in matrices.values()]
    scale = Scale.around(scene.colour, scene.say("label.value"), *samples)

    chart = Chart(scene.display)
    for panel, sample in zip(
        chart.panels([scene.say(f"label.{name}_vector") for name in matrices], 0.03), samples, strict=True
    ):
        heatmap(panel, sample, scene.token_axis().within(shown), columns, scale, legend=sample is samples[-1])
        panel.x |= {
            "tickvals": panel.x["tickvals"][::5],
            "ticktext": panel.x["ticktext"][::5],
            "tickfont": {"size": chart.px(14)},
        }
        if not panel.leftmost:
            panel.unlabel(panel.y)
    lengths = {name: number(float(matrix[scene.position].norm()), 1) for name, matrix in matrices.items()}
    summary = scene.say(
        "screen.embedding.sum.lengths" if len(matrices) > 1 else "screen.embedding.sum.length",
        shown=len(dimensions),
        **lengths,
    )
    return scene.screen({}, chart=chart, summary=summary, worked=worked.embedding_value(scene, unit))


def neighbours(scene: Scene) -> Screen:
    model, checkpoint = scene.run.model, scene.checkpoint
    stack, tokenizer, ids = (
        (model.decoder, checkpoint.target, scene.trace.decoder_ids)
        if scene.in_decoder
        else (model.encoder, checkpoint.source, scene.trace.source_ids)
    )
    found = nearest(stack.embedding.table, int(ids[scene.position]), 8)
    labels = [tokenizer.spelling(token_id) for token_id, _ in found]
    series = Series(scene.say("label.similarity"), [cosine for _, cosine in found], scene.colour)
    chart = bars(scene.display, Axis(labels), series, axis_title=scene.say("label.similarity_to"))
    return scene.screen({"nearest": labels[0], "cosine": number(found[0][1])}, chart=chart)


def waves(scene: Scene) -> Screen:
    d_model, shown = scene.config.d_model, window(len(scene.labels), scene.position)
    slowness = {f"sin, i = {i}": i for i in sorted({d_model * share // 64 for share in (0, 2, 5, 9)})}
    positions = (
        torch.arange(shown.start * SAMPLES_PER_TOKEN, (shown.stop - 1) * SAMPLES_PER_TOKEN + 1)
        / SAMPLES_PER_TOKEN
    )
    sines = {name: (positions / 10000 ** (2 * i / d_model)).sin() for name, i in slowness.items()}
    tokens = scene.token_axis()._replace(
        labels=[f"{n}:{label}" for n, label in enumerate(scene.labels)], title=scene.say("label.position")
    )
    chart = sine_waves(scene.display, tokens.within(shown), sines, SAMPLES_PER_TOKEN, scene.colour)
    encoding = sinusoids(scene.position, 1, d_model)[0]
    return scene.screen(
        {
            "position": scene.position,
            "values": ", ".join(number(float(encoding[i])) for i in slowness.values()),
        },
        chart=chart,
    )


def distance(scene: Scene) -> Screen:
    shown = window(max(len(scene.labels), 8), scene.position)
    matrix = similarity(sinusoids(shown.start, len(shown), scene.config.d_model))
    axis = Axis([str(n) for n in shown], scene.say("label.position"), scene.colour)
    chart = Chart(scene.display)
    scale = Scale(scene.colour, scene.say("label.similarity"), bottom=float(matrix.min()))
    digits = 2 if len(shown) <= (8 if scene.display.narrow else 14) else None
    heatmap(
        chart.panel(),
        matrix,
        axis._replace(marked=scene.position - shown.start),
        axis,
        scale,
        legend=True,
        digits=digits,
    )
    return scene.screen(
        {"near": number(float(matrix[0, 1])), "far": number(float(matrix[0, -1])), "apart": len(shown) - 1},
        chart=chart,
    )
