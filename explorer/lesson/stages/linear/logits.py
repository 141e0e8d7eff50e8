"""Every token of the vocabulary gets a score."""

from functools import partial

from explorer.figures.base.style import OUTPUT, digits_to_tell_apart, number
from explorer.figures.charts.bars import Series, bars
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import candidates, carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import ACTIVATIONS, GIVES, call, clauses, last_norm, normed, shape


def picture(scene: StageScene) -> Screen:
    ids, rows, written_out = candidates.highest(scene)
    logits = scene.logits
    highest, low = logits[ids].tolist(), float(logits.min())
    # Measured from zero, a negative winner would get the shortest bar.
    base = low if highest[-1] < 0 else 0
    written = partial(number, digits=digits_to_tell_apart(highest[:2]))
    series = Series(scene.say("label.logit"), highest, OUTPUT, written, base=base)
    title = scene.say(
        "label.logits_from_lowest" if base else "label.top_logits", count=len(ids), low=number(low)
    )
    return scene.screen(
        {"best": rows.labels[0], "high": written(highest[0]), "low": number(low)},
        chart=bars(scene.display, rows, series, axis_title=title),
        table=lambda: candidates.vocabulary(scene, series.name, logits),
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


SCREEN = ScreenSpec(
    part="main",
    belongs=lambda _, stage: stage.kind == "linear",
    place=places.at_choice,
    picture=picture,
    formula=formula,
    motion=candidates.bars_arrive,
    strip=carried.through_output,
    pickers=pickers.following(),
    switches=switches.none,
    prerendered=frozenset(),
    shows_flow=False,
)
