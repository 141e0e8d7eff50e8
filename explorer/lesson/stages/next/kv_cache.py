"""The key/value cache: each step adds one row to those that are kept."""

import math

import numpy as np

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.diagrams import kv_cache
from explorer.inference.any_shape import AnyRun
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.stages import Stage
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import clauses, shape
from explorer.lesson.stages.common.motion import still
from explorer.model import Part


def place(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return the second step unless the link names one, since the first has no kept rows."""
    return places.at_choice(view.changed(step=view.step or 2), run, stage)


def picture(scene: StageScene) -> Screen:
    """Return the kept rows and the new one. At the first step, or without the mask, all are new."""
    place, count = scene.place, len(scene.labels)
    attention, shown = scene.block.self_attention, slice(max(0, count - kv_cache.MOST_ROWS), count)
    keeps = place.step > 0 and not scene.is_off(Part.FUTURE_MASK)
    chips = [
        Chip(label, colour, key=token_key("read", n))
        for n, (label, colour) in enumerate(zip(scene.labels, scene.label_colours, strict=True))
    ][shown]
    hidden = np.isinf(attention.masked_scores[place.head, shown, shown])
    rows = kv_cache.Rows(
        chips,
        attention.keys[place.head, shown],
        attention.values[place.head, shown],
        np.where(hidden, math.nan, attention.weights[place.head, shown, shown]),
        len(chips) - 1 if keeps else 0,
    )
    words = scene.voice.words("diagram.kept")
    values = {"count": count, "earlier": count - 1, "shown": len(chips)}
    return scene.screen(
        values,
        summary=scene.voice.caption("summary" if keeps else "at_once", **values),
        aside=scene.voice.caption("windowed", **values) if shown.start else "",
        drawing=kv_cache.kept_and_new(
            scene.display, rows, words if keeps else words | {"new": words["at_once"]}
        ),
        table=lambda: tables.matrix(attention.weights[place.head], scene.labels, scene.labels),
    )


def formula(scene: StageScene) -> str:
    kept = (rf"{name} = [{name}_\text{{kept}} \,;\, x W_{name}]" for name in "KV")
    return clauses(*kept, shape(len(scene.labels), scene.config.d_head))


SCREEN = ScreenSpec(
    part="kept",
    belongs=lambda model, stage: stage.kind == "next" and len(model.stacks) == 1,
    place=place,
    picture=picture,
    formula=formula,
    motion=still,
    strip=carried.no_strip,
    pickers=pickers.following("layer", "head"),
    switches=switches.none,
    prerendered=frozenset({"step"}),
    shows_flow=False,
)
