"""The attention weights of one head, beside the other heads'."""

from dataclasses import replace

import numpy as np

from explorer.figures.charts.multiples import enlarged_and_small
from explorer.figures.charts.windowed import Whole, window_and_whole
from explorer.figures.diagrams import sentences
from explorer.figures.diagrams.sentences import Line
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene import origins
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection, one_head_screen, shaded
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still

WHOLE_MATRIX = 22  # tokens; a longer source gets a window, and shaded running text


def picture(scene: StageScene) -> Screen:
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
    screen = one_head_screen(selection, chart, drawing)
    is_masked = bool(np.isnan(selection.whole_weights).any())
    if is_masked and not np.isnan(selection.weights()).any():
        return replace(screen, aside=scene.voice.caption("none_hidden"))
    return screen


SCREEN = ScreenSpec(
    part="heads",
    belongs=lambda _, stage: stage.kind == "attention",
    place=places.on_example,
    picture=picture,
    formula=attention_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset({"layer", "head"}),
    shows_flow=False,
)
