"""A few tokens of different sizes, which normalisation brings to one size."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from explorer.arrays import Vector
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import number
from explorer.figures.diagrams.one_size import Numbers, TokenRow, one_size
from explorer.inference.any_shape import AnyRun
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.stages import Stage
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.keys import tensor_key
from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.norm.spread import norm_formula, spread_of, statistics_table
from explorer.lesson.wording.schemes import NORMS
from explorer.model.trace import stack_in

TOKENS = 5
DOTS = 8
CAPTIONS = ("before_is", "after_is", "key")


def place(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return the layer whose tokens differ most in size. The full tour stays in the layer that it follows."""
    found = places.on_example(view, run, stage)
    if view.layer or view.tour.name == "full":
        return found
    assert stage.sublayer
    layers = stack_in(run.trace, stage.side).layers
    spreads = [getattr(layer, f"{stage.sublayer.name}_norm").norm.input.std(-1) for layer in layers]
    return replace(found, layer=int(np.argmax([np.median(abs(one - np.median(one))) for one in spreads])))


def picture(scene: StageScene) -> Screen:
    norm, count, centres = scene.add_norm.norm, len(scene.labels), NORMS[scene.model.norm].centres
    spreads = spread_of(scene, norm.input[:count])
    shown, axis = _tokens(spreads, scene.place.position), scene.token_axis()
    ranks = (np.arange(DOTS) * 2 + 1) * scene.config.d_model // (2 * DOTS)

    def in_brief(name: str, n: int) -> Numbers:
        vector = getattr(norm, name)[n]
        mean, spread = float(vector.mean()) * centres, float(spread_of(scene, vector))
        wording = "briefly" if scene.display.narrow else "describe"
        caption = scene.say(f"norm.{scene.model.norm}.{wording}", mean=number(mean), spread=number(spread))
        return Numbers(np.sort(vector)[ranks].tolist(), mean, spread, caption, _key(scene, name, n))

    rows = [
        TokenRow(
            Chip(axis.labels[n], scene.colour, marked=n == axis.marked, link=axis.links[n], key=axis.keys[n]),
            in_brief("input", n),
            in_brief("normalized", n),
        )
        for n in shown
    ]
    words = scene.voice.words("diagram.sizes") | {name: scene.voice.caption(name) for name in CAPTIONS}
    large, small = int(spreads.argmax()), int(spreads.argmin())
    values = {"large": axis.labels[large], "small": axis.labels[small]}
    values |= {"most": number(float(spreads[large])), "least": number(float(spreads[small]))}

    return scene.screen(
        values,
        summary=scene.voice.caption("summary" if values["most"] != values["least"] else "alike", **values),
        chosen=not scene.view.layer,
        drawing=one_size(scene.display, rows, words),
        table=lambda: statistics_table(scene),
    )


def _tokens(spreads: Vector, followed: int) -> list[int]:
    """Return the positions to draw: the followed one, the smallest, the largest, and some between them."""
    by_size = spreads.argsort()
    between = by_size[np.linspace(0, len(by_size) - 1, TOKENS).round().astype(int)].tolist()
    return sorted(
        list(dict.fromkeys([followed, int(spreads.argmin()), int(spreads.argmax()), *between]))[:TOKENS]
    )


def _key(scene: StageScene, name: str, position: int) -> str:
    return tensor_key(f"{scene.path}_norm.norm.{name}", position)


def motion(scene: StageScene) -> Iterator[Move]:
    spreads = spread_of(scene, scene.add_norm.norm.input[: len(scene.labels)])
    for n in _tokens(spreads, scene.place.position):
        yield Move(_key(scene, "normalized", n), "becomes", [_key(scene, "input", n)])


SCREEN = ScreenSpec(
    part="one-size",
    belongs=lambda _, stage: stage.kind == "norm",
    place=place,
    picture=picture,
    formula=norm_formula,
    motion=motion,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer"),
    switches=switches.of_add_norm,
    prerendered=frozenset(),
    shows_flow=False,
)
