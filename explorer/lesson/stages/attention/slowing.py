"""How a model for long texts slows its rotary pairs."""

import math
import operator

from explorer.analysis.arithmetic import Step
from explorer.figures.base import tables
from explorer.figures.diagrams.slowing import turn_lengths
from explorer.lesson.navigation.links import links
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches, worked
from explorer.lesson.stages.common.formulas import clauses, rotary_power
from explorer.lesson.stages.common.motion import still
from explorer.model.config import RotaryScaling


def picture(scene: StageScene) -> Screen:
    """The view's `unit` is a pair."""
    scaling = scene.config.rotary_scaling
    assert scaling
    unslowed, speed_shares = scene.parameters.rotary_slowing()
    lengths, shares = (math.tau / unslowed).tolist(), speed_shares.tolist()
    slowed = [length / share for length, share in zip(lengths, shares, strict=True)]
    kept = shares.count(1)
    between = sum(1 / scaling.factor < share < 1 for share in shares)
    facts = {
        "length": f"{scaling.original_length:,}",
        "factor": f"{scaling.factor:g}",
        "pairs": len(shares),
        "kept": kept,
        "between": between,
        "slowed": len(shares) - kept - between,
    }
    words = scene.voice.words("diagram.slowing", **facts)
    pair = index(scene.view.tour.unit, len(shares), kept)  # the first that is slowed
    marked = pair if scene.view.tour.unit else None
    return scene.screen(
        facts,
        drawing=turn_lengths(
            scene.display, lengths, slowed, scaling.original_length, links("unit", len(shares)), marked, words
        ),
        table=lambda: tables.columns(
            range(1, len(shares) + 1),
            {words["plain"]: lengths, words["share"]: shares, words["after"]: slowed},
        ),
        worked=_arithmetic(scene, scaling, pair, lengths[pair]),
    )


def _arithmetic(scene: StageScene, scaling: RotaryScaling, pair: int, turn_length: float) -> Worked:
    """The share of its speed that a rotary pair keeps. Unslowed, it turns once in `turn_length` tokens."""
    turns = Step(operator.truediv, (float(scaling.original_length), turn_length))
    fastness = Step(
        lambda turns, slow, span: min(1.0, max(0.0, (turns - slow) / span)),
        (turns.result, scaling.slow_turns, scaling.fast_turns - scaling.slow_turns),
    )
    share = Step(lambda t, factor: t + (1 - t) / factor, (fastness.result, scaling.factor))
    held = {0.0: "max(0, ({} − {}) ÷ {})", 1.0: "min(1, ({} − {}) ÷ {})"}
    lines = [
        worked.Line(scene.say("worked.turns", length=f"{scaling.original_length:,}"), "{} ÷ {}", turns),
        worked.Line(scene.say("worked.fastness"), held.get(fastness.result, "({} − {}) ÷ {}"), fastness),
        worked.Line(scene.say("worked.speed_share"), "{0} + (1 − {0}) ÷ {1}", share),
    ]
    about = worked.about_unit(scene, "pair", pair, scene.config.d_head // 2, worked.written(lines, 3))
    return about._replace(title=scene.say("worked.pair", n=pair + 1))


def formula(scene: StageScene) -> str:
    config = scene.config
    assert config.rotary_scaling
    factor, length, slow, fast = config.rotary_scaling
    return clauses(
        rf"\lambda_i = 2 \pi \times {rotary_power(config)} \to \lambda_i / s_i",
        f"s_i = t + (1 - t) / {factor:g}",
        rf"t = \text{{min}}(1, \text{{max}}(0, ({length} / \lambda_i - {slow:g}) / {fast - slow:g}))",
    )


SCREEN = ScreenSpec(
    part="slowing",
    belongs=lambda model, stage: stage.is_self_attention and model.rotary_scaling,
    place=places.on_example,
    picture=picture,
    formula=formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_positions_in_attention,
    prerendered=frozenset(),
    shows_flow=False,
)
