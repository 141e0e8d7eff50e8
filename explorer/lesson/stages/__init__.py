"""One function for each screen of the lesson, and one file for each kind of stage."""

import dataclasses
from collections.abc import Callable

from explorer.lesson import by_hand
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.stages import Kind, PartName, Stop
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention import heads, qk_norm, qkv, scores, turning
from explorer.lesson.stages.blank import filled_in
from explorer.lesson.stages.common import flow
from explorer.lesson.stages.common.formulas import formula
from explorer.lesson.stages.embedding import word_map, word_plus_position
from explorer.lesson.stages.ffn import units
from explorer.lesson.stages.memory import senses
from explorer.lesson.stages.norm import add
from explorer.lesson.stages.overview import sizes
from explorer.lesson.stages.softmax import probabilities
from explorer.lesson.stages.tokens import pieces
from explorer.model import Head, Part
from explorer.model.interventions import POSITIONS

BY_PART: dict[Kind, dict[PartName, Callable[[StageScene], Screen]]] = {
    "overview": {"flow": flow.opening, "sizes": sizes.sizes},
    "tokens": {"main": pieces.tokens},
    "embedding": {
        "shift": word_plus_position.shift,
        "sum": word_plus_position.total,
        "map": word_map.embedding_map,
        "neighbours": word_plus_position.neighbours,
        "waves": word_plus_position.waves,
        "table": word_plus_position.position_table,
        "distance": word_plus_position.distance,
    },
    "attention": {
        "heads": heads.heads,
        "reading": heads.reading,
        "lines": heads.lines,
        "grid": heads.grid,
        "mask": scores.mask,
        "qkv": qkv.qkv,
        "shared": turning.shared,
        "qk-norm": qk_norm.qk_norm,
        "turning": turning.turning,
        "slowing": turning.slowing,
        "bias": scores.bias,
        "scores": scores.scores,
        "mix": scores.mix,
        "add": add.add,
        "triangle": add.triangle_screen,
    },
    "norm": {
        "add": add.add,
        "triangle": add.triangle_screen,
        "histogram": add.histogram,
        "statistics": add.statistics,
    },
    "ffn": {
        "units": units.units,
        "tokens": units.tokens,
        "add": add.add,
        "triangle": add.triangle_screen,
    },
    "memory": {"main": probabilities.memory, "layers": flow.layers, "senses": senses.parting_senses},
    "linear": {"main": probabilities.linear},
    "softmax": {"main": probabilities.softmax_screen},
    "next": {"main": probabilities.next_token, "kept": turning.kept_rows, "recap": flow.recap},
    "blank": {"main": filled_in.filled_in, "recap": flow.recap},
}


def lesson_screen(scene: StageScene) -> Screen:
    show = by_hand.numbers if scene.part == "numbers" else BY_PART[scene.stage.kind][scene.part]
    screen = show(scene)
    switched = [
        str(part) if isinstance(part, Part) else "head"
        for part in _switches_here(scene)
        if scene.is_off(part)
    ]
    if scene.checkpoint.trained and scene.part != "flow":
        switched.append("untrained")
    note = " ".join(scene.say(f"off.{name}") for name in switched) or screen.note
    aside = scene.say("label.between_sentences").join(filter(None, (_layers_passed(scene), screen.aside)))
    return dataclasses.replace(screen, formula=formula(scene), note=note, aside=aside)


def _layers_passed(scene: StageScene) -> str:
    """A sentence on the layers that the tour steps over, where it enters a stack above its first."""
    passed = scene.place.layer
    if not (passed and tour.enters_layers(scene.model, Stop(scene.stage, scene.part))):
        return ""
    return scene.say("label.passed_layer" if passed == 1 else "label.passed_layers", last=passed)


def _switches_here(scene: StageScene) -> list[Part | Head]:
    """The switches that would make this screen's usual words untrue."""
    stage = scene.stage
    here: list[Part | Head] = []
    if stage.kind == "embedding" or scene.part in ("bias", "turning", "slowing"):
        here.append(POSITIONS[stage.side])
    if stage.kind == "attention":
        here += [Head(stage.attention, scene.place.layer, scene.place.head), Part.SCALING]
    if stage.kind == "norm" or scene.part in ("add", "triangle"):
        here += [Part.RESIDUAL, Part.LAYER_NORM]
    if stage.kind == "attention" and stage.sublayer and stage.sublayer.causal:
        here.append(Part.FUTURE_MASK)
    discarded = {"ffn": [Part.FFN], "cross_attention": [Part.CROSS_ATTENTION]}
    return here + (discarded.get(stage.sublayer.name, []) if stage.sublayer else [])
