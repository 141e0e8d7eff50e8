"""The residual sum, and normalisation."""

import dataclasses

import torch

from explorer.figures.bars import Series, bar_panels, span_of
from explorer.figures.histograms import histograms
from explorer.figures.style import GREY, OUTPUT, number, percent, window
from explorer.figures.triangle import triangle
from explorer.lesson import worked
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.view import index
from explorer.model import Part
from explorer.model.axes import Vectors
from explorer.model.trace import AddNormTrace, NormTrace


def add(scene: Scene) -> Screen:
    step: AddNormTrace = scene.recorded("_norm")
    x, correction, total = (vectors[scene.position] for vectors in (step.input, step.correction, step.sum))
    kept = torch.zeros_like(x) if scene.is_off(Part.RESIDUAL) else x
    chart = triangle(
        scene.display, kept, correction, list(scene.words("diagram.triangle").values()), scene.colour
    )
    turn = torch.cosine_similarity(x, total, 0).clamp(-1, 1).acos().rad2deg()
    values = {
        "share": percent(float(correction.norm() / x.norm().clamp(min=1e-9))),
        "angle": number(float(turn), 0),
    }
    screen = scene.screen(values, chart=chart)
    if scene.config.norm_first:
        return screen
    then = f"{scene.say('screen.any.add.then')} {_statistics_in_words(scene, step.norm)}"
    return dataclasses.replace(screen, aside=then)


def histogram(scene: Scene) -> Screen:
    norm: NormTrace = scene.recorded("_norm").norm
    points = {name: vectors[scene.position] for name, vectors in _points(scene, norm).items()}
    if scene.config.norm == "layer" and not scene.is_off(Part.LAYER_NORM):
        first, *rest = points.items()
        points = dict([first, (scene.say("diagram.norm.centred"), first[1] - first[1].mean()), *rest])
    unit = index(scene.view.unit, scene.config.d_model, int(norm.input[scene.position].abs().argmax()))
    captions = [_describe(scene, values) for values in points.values()]
    links = [f"unit={n + 1}" for n in range(scene.config.d_model)]
    chart = histograms(scene.display, points, captions, unit, links, scene.colour)
    return scene.screen(
        {},
        chart=chart,
        summary=f"{_statistics_in_words(scene, norm)} {scene.say('label.followed_value', n=unit + 1)}",
        worked=worked.norm_value(scene, norm, unit),
    )


def statistics(scene: Scene) -> Screen:
    norm: NormTrace = scene.recorded("_norm").norm
    shown = window(len(scene.labels), scene.position)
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
                name, spreads[name], colour, span=span, texts=pairs if scene.config.norm == "layer" else ()
            )
        )
    axis = scene.token_axis(
        scene.say("label.rms" if scene.config.norm == "rms" else "label.mean_and_deviation")
    ).within(shown)
    chart = bar_panels(scene.display, axis, *series)
    chart.rows += [[f"μ {name}", *vectors.mean(-1).tolist()] for name, vectors in points.items()]
    return scene.screen({}, chart=chart, summary=_statistics_in_words(scene, norm))


def _points(scene: Scene, norm: NormTrace) -> dict[str, Vectors]:
    last = "scaled" if scene.config.norm == "rms" else "shifted"
    names = [scene.say(f"diagram.norm.{name}") for name in ("before", "normalized", last)]
    return dict(zip(names, (norm.input, norm.normalized, norm.output), strict=True))


def _spread(scene: Scene, values: Vectors) -> torch.Tensor:
    return values.square().mean(-1).sqrt() if scene.config.norm == "rms" else values.std(-1, correction=0)


def _describe(scene: Scene, values: torch.Tensor) -> str:
    return scene.say(
        f"label.describe_{scene.config.norm}",
        mean=number(float(values.mean())),
        spread=number(float(_spread(scene, values))),
    )


def _statistics_in_words(scene: Scene, norm: NormTrace) -> str:
    vectors = [vectors[scene.position] for vectors in (norm.input, norm.normalized, norm.output)]
    means = " → ".join(number(float(vector.mean())) for vector in vectors)
    spreads = " → ".join(number(float(_spread(scene, vector))) for vector in vectors)
    return scene.say(f"label.through_{scene.config.norm}", means=means, spreads=spreads)
