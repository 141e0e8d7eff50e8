"""One function for each screen of the lesson, and one file for each kind of stage."""

import dataclasses
from collections.abc import Callable

from explorer.lesson import by_hand
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.stages import Kind, PartName, Stop
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages import (
    attention,
    attention_steps,
    blank,
    embedding,
    feed_forward,
    flow,
    later_attention,
    norm,
    output,
    overview,
    qk_norm,
    qkv,
    senses,
    tokens,
    word_map,
)
from explorer.lesson.stages.formulas import formula
from explorer.model import Head, Part
from explorer.model.interventions import POSITIONS

BY_PART: dict[Kind, dict[PartName, Callable[[StageScene], Screen]]] = {
    "overview": {"flow": flow.opening, "sizes": overview.sizes},
    "tokens": {"main": tokens.tokens},
    "embedding": {
        "shift": embedding.shift,
        "sum": embedding.total,
        "map": word_map.embedding_map,
        "neighbours": embedding.neighbours,
        "waves": embedding.waves,
        "table": embedding.position_table,
        "distance": embedding.distance,
    },
    "attention": {
        "heads": attention.heads,
        "reading": attention.reading,
        "lines": attention.lines,
        "grid": attention.grid,
        "mask": attention_steps.mask,
        "qkv": qkv.qkv,
        "shared": later_attention.shared,
        "qk-norm": qk_norm.qk_norm,
        "turning": later_attention.turning,
        "slowing": later_attention.slowing,
        "bias": attention_steps.bias,
        "scores": attention_steps.scores,
        "mix": attention_steps.mix,
        "add": norm.add,
        "triangle": norm.triangle_screen,
    },
    "norm": {
        "add": norm.add,
        "triangle": norm.triangle_screen,
        "histogram": norm.histogram,
        "statistics": norm.statistics,
    },
    "ffn": {
        "units": feed_forward.units,
        "tokens": feed_forward.tokens,
        "add": norm.add,
        "triangle": norm.triangle_screen,
    },
    "memory": {"main": output.memory, "layers": flow.layers, "senses": senses.parting_senses},
    "linear": {"main": output.linear},
    "softmax": {"main": output.softmax_screen},
    "next": {"main": output.next_token, "kept": later_attention.kept_rows, "recap": flow.recap},
    "blank": {"main": blank.filled_in, "recap": flow.recap},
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
