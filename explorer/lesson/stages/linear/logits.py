"""Every token of the vocabulary gets a score."""

from collections.abc import Iterator

from explorer.figures.base.style import number
from explorer.figures.charts.bars import bars
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import candidates, carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import ACTIVATIONS, GIVES, call, clauses, last_norm, normed, shape


def picture(scene: StageScene) -> Screen:
    ids, rows, written_out = candidates.highest(scene)
    logits = scene.logits
    series, low = candidates.scores(scene, ids), float(logits.min())
    title = scene.say(
        "label.logits_from_lowest" if series.base else "label.top_logits", count=len(ids), low=number(low)
    )
    return scene.screen(
        {"best": rows.labels[0], "high": series.written(series.values[0]), "low": number(low)},
        chart=bars(scene.display, rows, series, axis_title=title),
        table=lambda: candidates.vocabulary(scene, series.name, logits),
        chosen=places.is_contested(scene),
        worked=written_out,
        keys=candidates.bar_keys(scene),
    )


def formula(scene: StageScene) -> str:
    config = scene.config
    vector = last_norm(scene, "h")
    if config.output_transform:
        vector = normed(scene, call(ACTIVATIONS[config.activation], "h W_T + b_T"))
    scale = rf" / \sqrt{{{config.d_model}}} \cdot" * config.scale_output
    bias = " + b" * config.has_bias("linear")
    shapes = f"{shape(config.d_model)} {shape(config.d_model, config.target_vocab)}"
    return clauses(
        rf"\text{{logits}} \allowbreak = {vector}{scale} \, W{bias}",
        f"{shapes} {GIVES} {shape(config.target_vocab)}",
    )


def motion(scene: StageScene) -> Iterator[Move]:
    """Yield the moves by which the softmax's bars, on the way back, become logits again."""
    for name, key in candidates.bar_keys(scene).items():
        if "/row/" in name:
            yield Move(name, "arrives", [key])


SCREEN = ScreenSpec(
    part="main",
    belongs=lambda _, stage: stage.kind == "linear",
    place=places.at_choice,
    picture=picture,
    formula=formula,
    motion=motion,
    strip=carried.through_output,
    pickers=pickers.following(),
    switches=switches.none,
    prerendered=frozenset(),
    shows_flow=False,
)
