"""Attention worked through: Q, K and V, the scores, the mask, and the weighted values."""

import numpy as np

from explorer.arrays import largest
from explorer.figures.base import tables
from explorer.figures.base.chart import Chart
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import GREY, KEY, VALUE, number
from explorer.figures.charts.bars import Series, bar_panels, span_of
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.figures.diagrams.attention import Strip, Term, weighted_values
from explorer.lesson.scene.keys import tensor_key
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.heads import on_diagonal
from explorer.lesson.stages.attention.selection import Selection

HEAVIEST_KEYS = 5
MOST_KEYS = 14


def scores(scene: StageScene) -> Screen:
    selection = Selection.of(scene)
    attention = selection.attention
    keys, row = selection.all_keys, attention.masked_scores[scene.place.head, selection.query]
    heaviest = largest(row[: len(keys.labels)], min(MOST_KEYS, len(keys.labels)))
    shown = sorted({*heaviest, selection.key})
    if len(shown) < len(keys.labels):
        keys = keys.only(shown)._replace(
            title=scene.say("label.top_keys", shown=len(shown), count=len(keys.labels))
        )
    steps = {"① q · k": attention.products}
    if attention.divisor != 1 or attention.position_bias is not None:
        steps[f"② ÷ √{scene.config.d_head}" if attention.divisor != 1 else "② + B"] = attention.masked_scores
    steps[f"{'①②③'[len(steps)]} softmax"] = attention.weights
    rows = {
        name: matrix[scene.place.head, selection.query, : len(selection.all_keys.labels)]
        for name, matrix in steps.items()
    }

    products, *scaled, weights = (Series(name, values[shown].tolist(), GREY) for name, values in rows.items())
    span = span_of(
        *(one.values for one in (products, *scaled))
    )  # one scale, so that the division can be seen
    series = (
        products._replace(colour=KEY, span=span),
        *(one._replace(span=span) for one in scaled),
        weights._replace(colour=scene.colour, span=(0, 1)),
    )
    return scene.screen(
        selection.facts,
        chart=bar_panels(scene.display, keys, *series),
        table=lambda: tables.columns(selection.all_keys.labels, rows),
        worked=selection.worked(),
    )


def mask(scene: StageScene) -> Screen:
    selection = Selection.of(scene, 8, whole_target=True)
    raw, masked = (
        selection.cut(matrix)[scene.place.head]
        for matrix in (selection.attention.scores, selection.attention.masked_scores)
    )
    signed = Scale.around(scene.colour, scene.say("label.score"), raw)
    steps = [
        (raw, signed, ""),
        (masked, signed, "−∞"),
        (selection.weights()[scene.place.head], selection.scale, "0"),
    ]
    has_room = len(selection.columns) <= 5 or scene.display.narrow

    names = [scene.say(f"diagram.mask.{name}") for name in ("scores", "masked", "weights")]
    chart = Chart(scene.display)
    for panel, (matrix, scale, sign) in zip(
        chart.panels(names, 0.03, height=110 + 28 * len(raw)),
        steps,
        strict=True,
    ):
        heatmap(
            panel,
            matrix,
            selection.queries,
            selection.keys,
            scale,
            masked_as=sign,
            digits=(1 if scale.signed else 2) if has_room else None,
        )
        if not panel.leftmost:
            panel.unlabel(panel.y)
        if matrix is not masked:
            panel.name(panel.x, "")
    values = {"hidden": int(np.isinf(masked).sum()), "cells": masked.size}
    whole = selection.attention.scores, selection.attention.masked_scores, selection.attention.weights
    return scene.screen(
        values,
        summary=scene.voice.caption("summary" if selection.is_whole else "windowed", **values),
        aside=scene.voice.caption("earlier") if selection.columns.start else "",
        chart=chart,
        table=lambda: tables.stacked(dict(zip(names, map(selection.table, whole), strict=True))),
        worked=selection.worked(),
    )


def bias(scene: StageScene) -> Screen:
    selection = on_diagonal(Selection.of(scene))
    added = selection.attention.position_bias
    biases = np.zeros_like(selection.attention.scores) if added is None else added
    matrices = selection.cut(biases)
    chart = Chart(scene.display)
    matrix = np.where(np.isnan(selection.weights()[scene.place.head]), np.nan, matrices[scene.place.head])
    heatmap(
        chart.panel(),
        matrix,
        selection.queries,
        selection.keys,
        Scale.around(scene.colour, "B", matrix),
        legend=True,
    )
    seen = matrix[np.isfinite(matrix)] if np.isfinite(matrix).any() else matrices[scene.place.head]
    return scene.screen(
        {"low": number(float(seen.min())), "high": number(float(seen.max()))},
        chart=chart,
        table=lambda: selection.table(biases),
        worked=selection.worked(),
    )


def mix(scene: StageScene) -> Screen:
    selection, head = Selection.of(scene), scene.place.head
    attention, keys, query = selection.attention, selection.all_keys, selection.query
    seen = int(np.isfinite(attention.masked_scores[head, query]).sum())  # any hidden keys come last
    weights = attention.weights[head, query, :seen]
    terms = [
        Term(
            Chip(keys.labels[n], VALUE, key=keys.keys[n]),
            float(weights[n]),
            Strip(attention.values[head, n], tensor_key(f"{scene.path}.values", head, n)),
        )
        for n in largest(weights, min(HEAVIEST_KEYS, seen))
    ]
    heads = [
        Strip(vector, tensor_key(f"{scene.path}.head_outputs", n, query))
        for n, vector in enumerate(attention.head_outputs[:, query])
    ]
    output = Strip(attention.output[query], tensor_key(f"{scene.path}.output", query))
    words = scene.voice.words("diagram.mix", count=seen)
    if len(heads) == 1:
        words |= {"joined": words["only_head"], "joined_how": ""}

    def table() -> tables.Table:
        cells = np.column_stack([weights, attention.values[head, :seen]])
        values = tables.matrix(
            cells, keys.labels[:seen], [scene.say("label.weight"), *range(1, cells.shape[1])]
        )
        results = {
            "sum": heads[head].values,
            "joined": attention.head_outputs[:, query].flatten(),
            "output": output.values,
        }
        below = {
            words[name]: tables.matrix(vector[None], [selection.all_queries.labels[query]])
            for name, vector in results.items()
        }
        return tables.stacked({"V": values} | below)

    facts = selection.facts | {"shown": len(terms), "count": seen}
    return scene.screen(
        facts,
        summary=selection.told_apart(scene.voice.caption("summary", **facts)),
        drawing=weighted_values(scene.display, terms, heads, head, output, words),
        table=table,
    )
