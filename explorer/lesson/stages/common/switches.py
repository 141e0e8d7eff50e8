"""The switches that would make a screen's usual words untrue. Each that is off gets a note instead."""

from explorer.lesson.scene.stage_scene import StageScene
from explorer.model import Head, Part
from explorer.model.interventions import POSITIONS


def none(_: StageScene) -> list[Part | Head]:
    return []


def of_positions(scene: StageScene) -> list[Part | Head]:
    return [POSITIONS[scene.stage.side]]


def of_sublayer(scene: StageScene) -> list[Part | Head]:
    """Return the switches of this stage's attention or feed-forward network."""
    stage, found = scene.stage, list[Part | Head]()
    assert stage.sublayer
    if stage.kind == "attention":
        found += [Head(stage.attention, scene.place.layer, scene.place.head), Part.SCALING]
        found += [Part.FUTURE_MASK] * stage.sublayer.causal
    discarded = {"ffn": [Part.FFN], "cross_attention": [Part.CROSS_ATTENTION]}
    return found + discarded.get(stage.sublayer.name, [])


def of_positions_in_attention(scene: StageScene) -> list[Part | Head]:
    return of_positions(scene) + of_sublayer(scene)


def of_add_norm(scene: StageScene) -> list[Part | Head]:
    return [Part.RESIDUAL, Part.LAYER_NORM, *of_sublayer(scene)]
