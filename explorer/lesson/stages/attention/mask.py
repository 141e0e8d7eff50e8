"""The mask that hides the future."""

from collections.abc import Iterator

import numpy as np

from explorer.figures.base import tables
from explorer.figures.base.chart import Chart
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried, pickers, places, switches


def picture(scene: StageScene) -> Screen:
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


def motion(_: StageScene) -> Iterator[Move]:
    yield Move("panel/1", "falls", ["panel/0"], 0)
    yield Move("panel/2", "becomes", ["panel/1"], 1)


SCREEN = ScreenSpec(
    part="mask",
    belongs=lambda _, stage: stage.name == "masked-attention",
    place=places.on_example,
    picture=picture,
    formula=lambda scene: attention_formula(scene, len(scene.run.tokens("decoder"))),
    motion=motion,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
