"""Attention worked through: Q, K and V, the scores, the mask, and the weighted values."""

import torch

from explorer.figures.attention import weighted_values
from explorer.figures.bars import Series, bar_panels, span_of
from explorer.figures.chart import Axis, Chart
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.style import GREY, KEY, QUERY, VALUE, number, percent, text_width
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.screens.gaze import Gaze

SHOWN_DIMENSIONS = 10
HEAVIEST_KEYS = 5
MOST_KEYS = 14


def qkv(scene: Scene) -> Screen:
    gaze = Gaze.of(scene)
    attention, shown = gaze.attention, min(SHOWN_DIMENSIONS, scene.config.d_head)
    cross = scene.stage.attention == "cross"
    others = (gaze.keys, gaze.columns) if cross else (gaze.queries, gaze.rows)
    sides = [
        (attention.queries, gaze.queries, gaze.rows),
        (attention.keys, *others),
        (attention.values, *others),
    ]
    columns = Axis([str(n + 1) for n in range(shown)], scene.say("label.dimension"))
    samples = [vectors[scene.head, rows.start : rows.stop, :shown] for vectors, _, rows in sides]
    label_room = min(
        0.2, (max(text_width(label, 18) for label in gaze.keys.labels) + 20) / scene.display.width
    )

    chart, colours = Chart(scene.display), (QUERY, KEY, VALUE)
    panels = chart.panels(
        [scene.say(f"label.{name}") for name in ("q", "k", "v")], label_room if cross else 0.04, colours
    )
    for panel, sample, (_, axis, _), colour in zip(panels, samples, sides, colours, strict=True):
        heatmap(
            panel,
            sample,
            axis._replace(title="", links=() if cross else axis.links),
            columns,
            Scale.around(colour, scene.say("label.value"), *samples),
        )
        panel.x |= {"tickvals": [0, shown - 1], "ticktext": ["1", str(shown)]}
        if not panel.leftmost and not cross:
            panel.unlabel(panel.y)
    first = ", ".join(number(value) for value in attention.queries[scene.head, gaze.query, :3].tolist())
    return scene.screen(gaze.strongest() | {"shown": shown, "first": first}, chart=chart)


def scores(scene: Scene) -> Screen:
    gaze = Gaze.of(scene)
    attention = gaze.attention
    keys, row = gaze.all_keys, attention.masked_scores[scene.head, gaze.query]
    heaviest = row[: len(keys.labels)].topk(min(MOST_KEYS, len(keys.labels))).indices.tolist()
    shown = sorted({*heaviest, gaze.key})
    if len(shown) < len(keys.labels):
        keys = keys.only(shown)._replace(
            title=scene.say("label.top_keys", shown=len(shown), count=len(keys.labels))
        )
    products, masked, weights = (
        matrix[scene.head, gaze.query, shown].tolist()
        for matrix in (attention.products, attention.masked_scores, attention.weights)
    )
    span = span_of(products, masked)  # one scale, so that the division can be seen
    series = [Series("① q · k", products, KEY, lambda value: number(value, 1), span)]
    if attention.divisor != 1 or attention.position_bias is not None:
        series.append(
            Series(
                f"② ÷ √{scene.config.d_head}" if attention.divisor != 1 else "② + B", masked, GREY, span=span
            )
        )
    series.append(Series(f"{'①②③'[len(series)]} softmax", weights, scene.colour, span=(0, 1)))
    return scene.screen(
        gaze.strongest(), chart=bar_panels(scene.display, keys, *series), worked=gaze.worked()
    )


def mask(scene: Scene) -> Screen:
    gaze = Gaze.of(scene, 8, whole_target=True)
    raw, masked = (
        gaze.cut(matrix)[scene.head] for matrix in (gaze.attention.scores, gaze.attention.masked_scores)
    )
    signed = Scale.around(scene.colour, scene.say("label.score"), raw)
    steps = [(raw, signed, ""), (masked, signed, "−∞"), (gaze.weights()[scene.head], gaze.scale, "×")]
    roomy = len(gaze.columns) <= 5 or scene.display.narrow

    chart = Chart(scene.display)
    for panel, (matrix, scale, sign) in zip(
        chart.panels(list(scene.words("diagram.mask").values()), 0.03, height=110 + 28 * len(raw)),
        steps,
        strict=True,
    ):
        heatmap(
            panel,
            matrix,
            gaze.queries,
            gaze.keys,
            scale,
            masked_as=sign,
            digits=(1 if scale.signed else 2) if roomy else None,
        )
        if not panel.leftmost:
            panel.unlabel(panel.y)
        if matrix is not masked:
            panel.name(panel.x, "")
    hidden = gaze.attention.masked_scores[scene.head].isinf()
    return scene.screen(
        {"hidden": int(hidden.sum()), "cells": hidden.numel()}, chart=chart, worked=gaze.worked()
    )


def bias(scene: Scene) -> Screen:
    gaze = Gaze.of(scene)
    table = gaze.attention.position_bias
    matrices = gaze.cut(torch.zeros_like(gaze.attention.scores) if table is None else table)
    chart = Chart(scene.display)
    matrix = matrices[scene.head].masked_fill(gaze.weights()[scene.head].isnan(), torch.nan)
    heatmap(
        chart.panel(), matrix, gaze.queries, gaze.keys, Scale.around(scene.colour, "B", matrix), legend=True
    )
    seen = matrix[matrix.isfinite()] if matrix.isfinite().any() else matrices[scene.head]
    return scene.screen(
        {"low": number(float(seen.min())), "high": number(float(seen.max()))},
        chart=chart,
        worked=gaze.worked(),
    )


def mix(scene: Scene) -> Screen:
    gaze = Gaze.of(scene)
    attention, labels = gaze.attention, gaze.all_keys.labels
    heaviest = attention.weights[scene.head, gaze.query, : len(labels)].topk(min(HEAVIEST_KEYS, len(labels)))
    keys = [
        (labels[n], weight)
        for n, weight in zip(heaviest.indices.tolist(), heaviest.values.tolist(), strict=True)
    ]
    drawing = weighted_values(
        scene.display,
        keys,
        attention.values[scene.head, heaviest.indices],
        attention.head_outputs[:, gaze.query],
        scene.head,
        attention.output[gaze.query],
        scene.words("diagram.mix", count=len(labels)),
    )
    return scene.screen(
        gaze.strongest() | {"shown": len(keys), "share": percent(float(heaviest.values.sum()))},
        drawing=drawing,
    )
