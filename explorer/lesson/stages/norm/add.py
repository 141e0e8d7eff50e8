"""The residual sum, and normalisation."""

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, Vector, Vectors, lengths
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import GREY, OUTPUT, number, window
from explorer.figures.charts.bars import Series, bar_panels, span_of
from explorer.figures.charts.histograms import histograms
from explorer.figures.charts.residual import residual
from explorer.figures.charts.triangle import angle_between, triangle
from explorer.lesson.navigation.links import links
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import worked
from explorer.lesson.wording.schemes import NORMS
from explorer.model import Part
from explorer.model.trace import NormTrace

DIMENSIONS = 16  # the sum that is worked out is among the first of these, however many a screen has room for


def add(scene: StageScene) -> Screen:
    rows, d_model, connected = _summed(scene), scene.config.d_model, not scene.is_off(Part.RESIDUAL)
    unit = index(scene.view.tour.unit, d_model, int(abs(rows[1, window(d_model, 0, DIMENSIONS)]).argmax()))
    shown = window(d_model, unit, DIMENSIONS // 2 if scene.display.narrow else DIMENSIONS)
    labels = [str(n + 1) for n in range(d_model)]
    dimensions = Axis(labels, scene.say("label.dimension"), links=links("unit", d_model), marked=unit)
    arithmetic, numbers = worked.residual_value(scene, unit)
    assert scene.stage.sublayer
    sublayer = scene.say(f"diagram.residual.{scene.stage.sublayer.name}")
    words = scene.voice.words("diagram.triangle") | {"sublayer": sublayer}
    chart = residual(
        scene.display, rows[:, shown], dimensions.within(shown), numbers, words, scene.colour, connected
    )
    names = words["input"], words["correction"], words["sum"]
    return scene.screen(
        {"n": unit + 1, "line": arithmetic.lines[0][1], "correction": numbers[1]},
        chart=chart,
        table=lambda: tables.columns(range(1, d_model + 1), dict(zip(names, rows, strict=True))),
        worked=arithmetic,
    )


def triangle_screen(scene: StageScene) -> Screen:
    x, correction, total = _summed(scene)
    kept = np.zeros_like(x) if scene.is_off(Part.RESIDUAL) else x
    words = scene.voice.words("diagram.triangle")
    vectors = {words["input"]: kept, words["correction"]: correction, words["sum"]: total}
    base, added = float(lengths(kept)), float(lengths(correction))
    values = {
        "input": number(base, 1),
        "correction": number(added, 1),
        "angle": number(angle_between(kept, correction), 0),
    }
    return scene.screen(
        values,
        summary=scene.voice.caption(
            "summary" if base and added else "only_input" if base else "no_input", **values
        ),
        chart=triangle(scene.display, kept, correction, words, scene.colour),
        table=lambda: tables.columns(range(1, len(x) + 1), vectors),
    )


def histogram(scene: StageScene) -> Screen:
    norm = scene.add_norm.norm
    points = {name: vectors[scene.place.position] for name, vectors in _points(scene, norm).items()}
    if NORMS[scene.model.norm].centres and not scene.is_off(Part.LAYER_NORM):
        first, *rest = points.items()
        points = dict([first, (scene.say("diagram.norm.centred"), first[1] - first[1].mean()), *rest])
    unit = index(
        scene.view.tour.unit, scene.config.d_model, int(abs(norm.input[scene.place.position]).argmax())
    )
    captions = [_describe(scene, values) for values in points.values()]
    chart = histograms(
        scene.display, points, captions, unit, links("unit", scene.config.d_model), scene.colour
    )
    return scene.screen(
        {},
        chart=chart,
        summary=f"{_statistics_in_words(scene, norm)} {scene.say('label.followed_value', n=unit + 1)}",
        table=lambda: tables.columns(range(1, scene.config.d_model + 1), points),
        worked=worked.norm_value(scene, unit),
    )


def statistics(scene: StageScene) -> Screen:
    norm = scene.add_norm.norm
    shown = window(len(scene.labels), scene.place.position)
    points = {name: vectors[shown.start : shown.stop] for name, vectors in _points(scene, norm).items()}
    spreads = {name: _spread(scene, vectors).tolist() for name, vectors in points.items()}
    span = span_of(*spreads.values())
    series = []
    for (name, vectors), colour in zip(points.items(), (GREY, scene.colour, OUTPUT), strict=True):
        means = vectors.mean(-1).tolist()
        pairs = [
            f"{number(mean)} ± {number(spread)}" for mean, spread in zip(means, spreads[name], strict=True)
        ]
        series.append(
            Series(
                name, spreads[name], colour, span=span, texts=pairs if NORMS[scene.model.norm].centres else ()
            )
        )
    axis = scene.token_axis(scene.say(f"norm.{scene.model.norm}.axis")).within(shown)
    columns = {}
    for name, vectors in _points(scene, norm).items():
        if NORMS[scene.model.norm].centres:
            columns[f"{name}: {scene.say('label.mean')}"] = vectors[: len(scene.labels)].mean(-1)
        columns[f"{name}: {scene.say(f'norm.{scene.model.norm}.spread')}"] = _spread(
            scene, vectors[: len(scene.labels)]
        )
    return scene.screen(
        {},
        summary=_statistics_in_words(scene, norm),
        chart=bar_panels(scene.display, axis, *series),
        table=lambda: tables.columns(scene.labels, columns),
    )


def _summed(scene: StageScene) -> Float[Array, "3 d_model"]:
    step = scene.add_norm
    return np.stack([vectors[scene.place.position] for vectors in (step.input, step.correction, step.sum)])


def _points(scene: StageScene, norm: NormTrace[Array]) -> dict[str, Vectors]:
    return {
        scene.say("diagram.norm.before"): norm.input,
        scene.say("diagram.norm.normalized"): norm.normalized,
        scene.say(f"norm.{scene.model.norm}.after"): norm.output,
    }


def _spread(scene: StageScene, values: Float[Array, "*rows d_model"]) -> Float[Array, "*rows"]:
    """The deviation, or where no mean is subtracted, the root mean square."""
    centred = values - values.mean(-1, keepdims=True) if NORMS[scene.model.norm].centres else values
    return np.sqrt(np.square(centred).mean(-1))


def _describe(scene: StageScene, values: Vector) -> str:
    return scene.say(
        f"norm.{scene.model.norm}.describe",
        mean=number(float(values.mean())),
        spread=number(float(_spread(scene, values))),
    )


def _statistics_in_words(scene: StageScene, norm: NormTrace[Array]) -> str:
    vectors = [vectors[scene.place.position] for vectors in (norm.input, norm.normalized, norm.output)]
    means = " → ".join(number(float(vector.mean())) for vector in vectors)
    spreads = " → ".join(number(float(_spread(scene, vector))) for vector in vectors)
    return scene.say(f"norm.{scene.model.norm}.through", means=means, spreads=spreads)
