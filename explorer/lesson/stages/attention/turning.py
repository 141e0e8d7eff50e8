"""Rotary positions: a query's pairs of numbers turn with its position."""

import math

from explorer.figures.base import tables
from explorer.figures.diagrams.turning import Pair, dials
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.projection import normalised, projected
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import clauses, rotary_power
from explorer.lesson.stages.common.motion import still
from explorer.model.interventions import POSITIONS

DRAWN_PAIRS = (0, 3, 8)  # fast, slower and slow


def picture(scene: StageScene) -> Screen:
    position, head, half = scene.place.position, scene.place.head, scene.config.d_head // 2
    before = (normalised(scene, "Q").output if scene.model.qk_norm else projected(scene, "Q")).tolist()
    after = scene.attention.queries[head, position].tolist()
    steps = 0 if scene.is_off(POSITIONS[scene.place.side]) else position
    angles = {
        n: steps * speed
        for n, speed in enumerate(scene.parameters.rotary_speeds().tolist())
        if n in DRAWN_PAIRS
    }
    pairs = [
        Pair(
            scene.say("diagram.turning.pair", first=n + 1, second=n + half + 1),
            complex(before[n], before[n + half]),
            complex(after[n], after[n + half]),
            angle,
            _in_turns(scene, angle),
        )
        for n, angle in angles.items()
    ]
    words = {name: scene.say(f"diagram.turning.{name}") for name in ("before", "after")}
    return scene.screen(
        {"position": position, "fast": pairs[0].turned, "slow": pairs[-1].turned, "pairs": half},
        drawing=dials(scene.display, pairs, words),
        table=lambda: tables.columns(
            range(1, 2 * half + 1), {words["before"]: before, words["after"]: after}
        ),
    )


def _in_turns(scene: StageScene, angle: float) -> str:
    turns, rest = divmod(round(math.degrees(angle)), 360)
    return scene.say("diagram.turning.turns", turns=turns, rest=rest) if turns else f"{rest}°"


def formula(scene: StageScene) -> str:
    cos, sin = r"\, \text{cos} \, \theta", r"\, \text{sin} \, \theta"
    slowed = r"s_i \times " * scene.model.rotary_scaling
    return clauses(
        rf"(a, b) \to \allowbreak (a {cos} - b {sin}, \; a {sin} + b {cos})",
        rf"\theta = {slowed}\text{{pos}} / {rotary_power(scene.config)}",
    )


SCREEN = ScreenSpec(
    part="turning",
    belongs=lambda model, stage: stage.is_self_attention and model.positions == "rotary",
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
