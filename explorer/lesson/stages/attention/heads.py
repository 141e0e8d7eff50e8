"""The attention weights, seen in four ways."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from explorer.analysis.measures import attentions, entropy
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.drawing import Chip, Drawing
from explorer.figures.base.style import INK, OUTPUT, WINDOW, number, window
from explorer.figures.charts.multiples import enlarged_and_small, tiled
from explorer.figures.charts.windowed import Whole, window_and_whole
from explorer.figures.diagrams import sentences
from explorer.figures.diagrams.attention import token_lines
from explorer.figures.diagrams.sentences import Line
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.example_picker import source_worth
from explorer.lesson.scene import origins
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.selection import Selection

WHOLE_MATRIX = 22  # tokens; a longer source gets a window, and shaded running text
FAINT = 0.05  # below this weight, a chip's fill no longer shows its colour
GRID_LAYERS = 6  # at a time, in a deep model
NAMED_HEADS = 8  # more have room only for their numbers
MOST_NUMBERS = 30  # under the tokens of running text


def heads(scene: StageScene) -> Screen:
    selection, head = Selection.of(scene, WHOLE_MATRIX), scene.place.head
    copies = scene.numbered("head", scene.config.heads, head)
    if selection.is_whole:
        predicted = scene.run.output_tokens[: len(selection.rows)] if scene.stage.attention == "cross" else ()
        chart = enlarged_and_small(
            scene.display,
            selection.weights(),
            copies,
            selection.queries,
            selection.keys,
            selection.scale,
            selection.slots,
            predicted,
        )
    else:
        selection = Selection.of(
            scene, 7, 6 if scene.display.narrow else 9
        )  # so that each cell has room for its number
        whole = Whole(
            selection.whole_weights,
            selection.all_queries,
            selection.all_keys,
            scene.say("label.whole_matrix"),
        )
        chart = window_and_whole(
            scene.display, whole, copies, selection.rows, selection.columns, selection.scale
        )
    drawing = None
    if len(selection.all_keys.labels) > WHOLE_MATRIX and scene.stage.attention != "decoder":
        row = selection.attention.weights[scene.place.head, selection.query].tolist()
        axis = selection.all_keys if scene.place.in_decoder else selection.all_queries
        caption = scene.say(
            "label.shaded_question" if origins.asked(scene.run) else "label.shaded", **selection.facts
        )
        drawing = sentences.lines(scene.display, Line(caption, shaded(axis, row)), size=15)
    screen = _of_one_head(selection, chart, drawing)
    is_masked = bool(np.isnan(selection.whole_weights).any())
    if is_masked and not np.isnan(selection.weights()).any():
        return replace(screen, aside=scene.voice.caption("none_hidden"))
    return screen


def reading(scene: StageScene) -> Screen:
    run, step, tokens = scene.run, scene.place.step, scene.run.source_tokens
    row = scene.attention.weights[:, step].mean(0).tolist()
    output = [
        Chip(
            run.output_tokens[n],
            OUTPUT,
            marked=n == step,
            link=tour.to_step(scene, n),
            key=token_key("written", n),
        )
        for n in window(run.steps, step, 14)
    ]
    ranked = sorted(range(len(row)), key=row.__getitem__, reverse=True)
    best = ranked[0]
    worth = source_worth(run)  # nothing for punctuation, the end token or a prompt's words
    word = next((n for n in ranked if worth[n]), best)
    axis = Selection.of(scene).all_keys._replace(links=[""] * len(row), marked=best)
    numbered = range(len(row)) if len(row) <= MOST_NUMBERS else (best, word)
    lines = (
        Line(scene.say("label.writing"), output),
        *origins.apart(run, scene.voice.lang, scene.say("label.reading"), shaded(axis, row, numbered)),
    )
    widest = (
        size for size in (30, 27, 24) if all(sentences.fits(scene.display, line, size) for line in lines)
    )
    drawing = sentences.lines(
        scene.display, *lines, size=next(widest, 20 if scene.display.narrow or len(row) > WINDOW else 24)
    )
    wording = "summary" if worth[best] else "rests" if word == best else "rests_then_word"
    values = {
        "key": tokens[best],
        "weight": number(row[best]),
        "word": tokens[word],
        "its_weight": number(row[word]),
    }
    return scene.screen(
        values,
        summary=scene.voice.caption(wording, **values),
        drawing=drawing,
        table=lambda: tables.columns(tokens, {scene.say("label.weight"): row}),
    )


def lines(scene: StageScene) -> Screen:
    selection = Selection.of(scene)
    drawing = token_lines(
        scene.display, selection.weights()[scene.place.head], selection.queries, selection.keys
    )
    return _of_one_head(selection, None, drawing)


def grid(scene: StageScene) -> Screen:
    selection = on_diagonal(Selection.of(scene, 14))
    layers = attentions(scene.trace, scene.stage.attention)
    down, across = (
        scene.numbered("layer", len(layers), scene.place.layer),
        scene.numbered("head", scene.config.heads, scene.place.head),
    )
    shown = window(
        len(layers), scene.place.layer, GRID_LAYERS if len(layers) > 2 * GRID_LAYERS else len(layers)
    )
    short = across._replace(
        labels=[str(n + 1) for n in range(scene.config.heads)], title=scene.say("ui.head")
    )
    drawn = across if scene.config.heads <= NAMED_HEADS else short
    if len(selection.columns) < len(selection.all_keys.labels):
        drawn = drawn._replace(title=" · ".join(filter(None, (drawn.title, selection.keys.title))))
    matrices = np.stack([selection.weights(layers[n]) for n in shown])
    chart = tiled(scene.display, matrices, down.within(shown), drawn, selection.scale)
    spread = np.stack([entropy(layers[n].weights[:, : len(scene.labels)]).mean(-1) for n in shown])
    layer, head = divmod(int(spread.argmin()), scene.config.heads)
    is_deep = len(shown) < len(layers)
    values = {"sharp_layer": shown[layer] + 1, "sharp_head": head + 1, "count": spread.size}
    case = "alone" if spread.size == 1 else "summary" if selection.is_whole else "windowed"
    return scene.screen(
        values,
        summary=scene.voice.caption(case, **values),
        title=scene.voice.caption(
            "some_layers" if is_deep else "title", first=shown.start + 1, last=shown.stop
        ),
        aside=scene.voice.caption("deep") if is_deep else "",
        chart=chart,
        table=lambda: tables.stacked(
            {
                (layer_name, head_name): tables.matrix(
                    weights, selection.all_queries.labels, selection.all_keys.labels
                )
                for layer_name, attention in zip(down.labels, layers, strict=True)
                for head_name, weights in zip(across.labels, attention.weights, strict=True)
            }
        ),
    )


def on_diagonal(selection: Selection) -> Selection:
    """The same rows, with the columns of the same tokens. In cross-attention no row has such a column."""
    rows, columns = selection.rows, selection.columns
    if selection.scene.stage.attention == "cross" or (rows[0] in columns and rows[-1] in columns):
        return selection
    strongest = rows[
        int(selection.attention.weights[selection.scene.place.head, selection.query, rows].argmax())
    ]
    return replace(selection, columns=rows, key=selection.key if selection.scene.view.tour.key else strongest)


def _of_one_head(selection: Selection, chart: Chart | None, drawing: Drawing | None) -> Screen:
    return selection.scene.screen(
        selection.facts,
        summary=selection.summary,
        note=selection.scene.voice.caption("chosen" if selection.is_telling else "note", **selection.facts),
        chart=chart,
        drawing=drawing,
        table=lambda: selection.table(selection.attention.weights),
        worked=selection.worked(),
    )


def shaded(axis: Axis, weights: Sequence[float], numbered: Container[int] = ()) -> list[Chip]:
    heaviest = max(range(len(axis.labels) - 1), key=weights.__getitem__, default=0)  # the page scrolls to it
    return [
        Chip(
            label,
            axis.colour_of(n),
            strength=weights[n] ** 0.5,  # so that the small weights of a long passage still show
            marked=n == axis.marked,
            below=number(weights[n]) if n in numbered else "",
            link=axis.links[n],
            kind="in-view" * (n == heaviest),
            ink=INK if axis.colour_of(n) == axis.colour or weights[n] > FAINT else axis.colour_of(n),
            key=axis.keys[n],
        )
        for n, label in enumerate(axis.labels)
    ]
