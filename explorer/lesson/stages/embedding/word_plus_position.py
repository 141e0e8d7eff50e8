"""Embeddings and positional encoding, on either side."""

from functools import partial

import numpy as np

from explorer.analysis.measures import cosines, nearest, similarity
from explorer.arrays import Matrix
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import DECODER, OUTPUT, digits_to_tell_apart, number, window
from explorer.figures.charts.bars import Series, bars
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.figures.charts.waves import sine_waves
from explorer.figures.diagrams.generation import shifted_rows
from explorer.inference.runs import Run
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.example_picker import Row, example_row
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import worked
from explorer.model.trace import SegmentedEmbeddingTrace

LIKE_WAVES = 0.6  # a cosine; an unrelated table has about 0
SHOWN_DIMENSIONS = 16
SAMPLES_PER_TOKEN = 12


def shift(scene: StageScene) -> Screen:
    run, step = scene.run, scene.place.step
    assert isinstance(run, Run)
    shown = range(step + 1)[-4 if scene.display.narrow else -7 :]
    read = [
        Chip(
            run.decoder_tokens[n],
            DECODER,
            marked=n == step,
            below=scene.say("label.step_n", n=n + 1),
            link=tour.to_step(scene, n),
            key=token_key("read", n),
        )
        for n in shown
    ]
    predicted = [
        Chip(
            run.output_tokens[n],
            OUTPUT,
            marked=n == step,
            link=tour.to_step(scene, n),
            key=token_key("written", n),
        )
        for n in shown
    ]
    words = scene.voice.words("diagram.shift")
    tokens = {words["read"]: scene.labels, words["predicted"]: run.output_tokens[: step + 1]}
    is_chosen = example_row(run, "decoder") == Row(scene.place.layer, scene.place.head, step, tells=True)
    drawing = shifted_rows(scene.display, read, predicted, words)
    values = {"start": run.decoder_tokens[0]}
    return scene.screen(
        values,
        text=scene.voice.caption("text" if step or run.steps == 1 else "first", **values),
        note=scene.voice.caption("chosen") if is_chosen else "",
        drawing=drawing,
        table=lambda: tables.columns(range(1, step + 2), tokens),
    )


def total(scene: StageScene) -> Screen:
    embedding, d_model = scene.stack.embedding, scene.config.d_model
    matrices = {"word": embedding.scaled}
    if embedding.positions is not None:
        matrices["position"] = embedding.positions
    if isinstance(embedding, SegmentedEmbeddingTrace):
        matrices |= {
            "segment": np.broadcast_to(embedding.segment, embedding.scaled.shape),
            "sum": embedding.norm.input,
        }
    elif embedding.positions is not None:
        matrices["total"] = embedding.output
    shown = window(len(scene.labels), scene.place.position)
    unit = index(scene.view.tour.unit, d_model)
    dimensions = list(
        window(d_model, unit, SHOWN_DIMENSIONS if len(matrices) < 4 else 12)
    )  # the first have the fastest waves
    marked = dimensions.index(unit) if scene.view.tour.unit else None
    columns = Axis(
        [str(n + 1) for n in dimensions],
        scene.say("label.dimension"),
        links=[link(unit=n + 1) for n in dimensions],
        marked=marked,
    )
    samples = [matrix[shown.start : shown.stop, dimensions] for matrix in matrices.values()]
    scale = Scale.around(scene.colour, scene.say("label.value"), *samples)

    names = [scene.say(f"label.{name}_vector") for name in matrices]
    titles = [names[0], *(f"+ {name}" for name in names[1:-1]), *(f"= {name}" for name in names[1:][-1:])]
    chart = Chart(scene.display)
    for panel, sample in zip(chart.panels(titles, 0.03), samples, strict=True):
        heatmap(panel, sample, scene.token_axis().within(shown), columns, scale, legend=sample is samples[-1])
        panel.x |= {
            "tickvals": panel.x["tickvals"][::5],
            "ticktext": panel.x["ticktext"][::5],
            "tickfont": {"size": chart.px(14)},
        }
        if not panel.leftmost:
            panel.unlabel(panel.y)
    arithmetic = worked.embedding_value(scene, unit)
    values = {
        "shown": len(dimensions),
        "n": unit + 1,
        "colour": scene.say(f"label.colour_{scene.place.side}"),
    }
    return scene.screen(
        values | {"value": arithmetic.lines[-1][1]},
        chart=chart,
        table=lambda: tables.stacked(
            {
                name: tables.matrix(matrix, scene.labels)
                for name, matrix in zip(names, matrices.values(), strict=True)
            }
        ),
        worked=arithmetic,
    )


def neighbours(scene: StageScene) -> Screen:
    checkpoint, place = scene.checkpoint, scene.place
    tokenizer, ids = checkpoint.tokenizer(place.side), scene.ids
    found = nearest(scene.parameters.embeddings(place.side), int(ids[place.position]), 8)
    labels, cosines = [tokenizer.spelling(token_id) for token_id, _ in found], [cosine for _, cosine in found]
    written = partial(number, digits=digits_to_tell_apart(cosines[:2]))
    series = Series(scene.say("label.similarity"), cosines, scene.colour, written)
    if found:
        summary = scene.voice.caption("summary", nearest=labels[0], cosine=written(cosines[0]))
    else:
        summary = scene.voice.caption("zeros")
    return scene.screen(
        {},
        summary=summary,
        chart=bars(scene.display, Axis(labels), series, axis_title=scene.say("label.similarity_to")),
        table=lambda: tables.columns(labels, {series.name: cosines}),
    )


def waves(scene: StageScene) -> Screen:
    d_model, shown = scene.config.d_model, window(len(scene.labels), scene.place.position)
    speeds = [max(n, d_model * share // 64) for n, share in enumerate((0, 2, 5, 9)[: d_model // 2])]
    slowness = {scene.say("label.dimension_n", n=i + 1): i for i in speeds}
    positions = (
        np.arange(shown.start * SAMPLES_PER_TOKEN, (shown.stop - 1) * SAMPLES_PER_TOKEN + 1)
        / SAMPLES_PER_TOKEN
    )
    sines = {name: np.sin(positions / 10000 ** (2 * i / d_model)) for name, i in slowness.items()}
    tokens = scene.token_axis()._replace(
        labels=[f"{n}:{label}" for n, label in enumerate(scene.labels)], title=scene.say("label.position")
    )
    chart = sine_waves(scene.display, tokens.only(shown), sines, SAMPLES_PER_TOKEN, scene.colour)
    encodings = scene.parameters.sinusoids(len(scene.labels))[:, list(slowness.values())]
    return scene.screen(
        {
            "position": scene.place.position,
            "values": ", ".join(map(number, encodings[scene.place.position].tolist())),
        },
        chart=chart,
        table=lambda: tables.matrix(encodings, scene.labels, list(slowness)),
    )


def position_table(scene: StageScene) -> Screen:
    rows, position = _positions(scene), scene.place.position
    shown, dimensions = window(len(rows), position, 12), window(scene.config.d_model, 0, 2 * SHOWN_DIMENSIONS)
    tokens, spare = scene.token_axis(), [""] * (len(rows) - len(scene.labels))
    labels = [f"{n}:{label}".rstrip(":") for n, label in enumerate([*scene.labels, *spare])]
    axis = Axis(labels, scene.say("label.position"), scene.colour, [*tokens.links, *spare], position)
    columns = Axis([str(n + 1) if n % 5 == 0 else "" for n in dimensions], scene.say("label.dimension"))
    sample, chart = rows[shown][:, dimensions], Chart(scene.display)
    scale = Scale.around(scene.colour, scene.say("label.value"), sample)
    heatmap(chart.panel(), sample, axis.within(shown), columns, scale, legend=True)
    waves = scene.parameters.sinusoids(len(rows))
    began_as_waves = cosines(rows.flatten(), waves.flatten()) > LIKE_WAVES
    return scene.screen(
        {"position": position, "rows": f"{scene.config.learned_positions:,}", "shown": len(dimensions)},
        aside=scene.voice.caption("like_waves") if began_as_waves else "",
        chart=chart,
        table=lambda: tables.matrix(rows, labels),
    )


def distance(scene: StageScene) -> Screen:
    whole = similarity(_positions(scene))
    count = len(whole)
    shown = window(count, scene.place.position)
    matrix = whole[shown][:, shown]
    axis = Axis([str(n) for n in shown], scene.say("label.position"), scene.colour)
    chart = Chart(scene.display)
    scale = Scale(scene.colour, scene.say("label.similarity"), bottom=float(matrix.min()))
    digits = 2 if len(shown) <= (8 if scene.display.narrow else 14) else None
    heatmap(
        chart.panel(),
        matrix,
        axis._replace(marked=scene.place.position - shown.start),
        axis,
        scale,
        legend=True,
        digits=digits,
    )
    near, far = number(float(matrix[0, 1])), number(float(matrix[0, -1]))
    values = {"near": near, "far": far, "apart": len(shown) - 1, "first": shown[0], "last": shown[-1]}
    comes_round = scene.model.positions == "sinusoidal" and matrix[0, 2:].max() > matrix[0, 1]
    return scene.screen(
        values,
        title=scene.voice.caption("comes_round" if comes_round else "title"),
        aside=scene.voice.caption("few_waves") if comes_round else "",
        chart=chart,
        table=lambda: tables.matrix(whole, range(count), range(count)),
    )


def _positions(scene: StageScene) -> Matrix:
    """What is added at each position of this text, and of a short one's next few."""
    positions = scene.parameters.positions(scene.place.side, max(len(scene.labels), 8))
    assert positions is not None
    return positions
