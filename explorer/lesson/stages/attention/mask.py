"""The mask that hides the future."""

from collections.abc import Iterator

import numpy as np

from explorer.figures.base import tables
from explorer.figures.base.chart import Chart
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.inference.any_shape import AnyRun
from explorer.lesson.navigation.example_picker import detailed_step
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.stages import Stage
from explorer.lesson.navigation.view import View, index
from explorer.lesson.scene.screen import Buttons, Link, Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried, pickers, places, switches

SHOWN = 7  # tokens
STATES = ("scores", "masked", "weights")


def picture(scene: StageScene) -> Screen:
    """A phone shows one state at a time, which the view's `sheet` chooses."""
    selection, head = Selection.of(scene, SHOWN, whole_target=True), scene.place.head
    whole = selection.attention.scores, selection.attention.masked_scores, selection.attention.weights
    raw, masked = (selection.cut(matrix)[head] for matrix in whole[:2])
    signed = Scale.around(scene.colour, scene.say("label.score"), raw)
    states = [(raw, signed, ""), (masked, signed, "−∞"), (selection.weights()[head], selection.scale, "0")]
    names = [scene.say(f"diagram.mask.{name}") for name in STATES]
    narrow, chart, current = scene.display.narrow, Chart(scene.display), index(scene.view.tour.sheet, 3, 1)
    panels = (
        {current: chart.panel(title=names[current])} if narrow else dict(enumerate(chart.panels(names, 0.03)))
    )
    for n, panel in panels.items():
        matrix, scale, sign = states[n]
        digits = (1 if scale.signed else 2) if narrow else None
        heatmap(panel, matrix, selection.queries, selection.keys, scale, masked_as=sign, digits=digits)
        panel.name(panel.x, selection.heading if narrow or n == 1 else "")
        panel.name(panel.y, "")
        if not panel.leftmost:
            panel.unlabel(panel.y)

    steps = [Link(name, link(sheet=n + 1), n == current) for n, name in enumerate(names)]
    counts = {"hidden": int(np.isinf(masked).sum()), "cells": masked.size}
    asides = (
        scene.voice.caption("count", **counts),
        scene.voice.caption("earlier") * bool(selection.columns.start),
    )
    return scene.screen(
        counts,
        summary=_takeaway(selection),
        aside=scene.say("label.between_sentences").join(filter(None, asides)),
        chart=chart,
        controls=[Buttons("", steps)] * narrow,
        table=lambda: tables.stacked(dict(zip(names, map(selection.table, whole), strict=True))),
        worked=selection.worked(),
    )


def _takeaway(selection: Selection) -> str:
    """Return the idea, with a token of the picture and the one after it as its evidence."""
    followed = [row for row in selection.rows if row + 1 in selection.columns]
    if not followed:
        return selection.scene.voice.caption("idea")
    row, labels = min(followed, key=lambda row: abs(row - selection.query)), selection.all_keys.labels
    return selection.scene.voice.caption("summary", query=labels[row], later=labels[row + 1])


def near_start(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return the tour's place, at a step so early that the picture begins with the start token."""
    is_free = not view.step and run.first_side != stage.side
    return places.on_example(view.changed(step=detailed_step(run) + 1) if is_free else view, run, stage)


def motion(scene: StageScene) -> Iterator[Move]:
    if not scene.display.narrow:
        yield Move("panel/1", "falls", ["panel/0"], 0)
        yield Move("panel/2", "becomes", ["panel/1"], 1)


SCREEN = ScreenSpec(
    part="mask",
    belongs=lambda _, stage: stage.name == "masked-attention",
    place=near_start,
    picture=picture,
    formula=lambda scene: attention_formula(scene, len(scene.run.tokens("decoder"))),
    motion=motion,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
