"""What the three screens that draw the flow share: the opening, a stack's layers, and the recap."""

from typing import Unpack

from explorer.arrays import softmax
from explorer.figures.base.style import percent
from explorer.figures.flow import Flow, draw
from explorer.figures.flow.stack import CELLS
from explorer.lesson.navigation.screens import Picker
from explorer.lesson.scene.screen import Content, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import flow_contents
from explorer.model import Head, Part


def screen(scene: StageScene, flow: Flow, **content: Unpack[Content]) -> Screen:
    """Return a screen with this picture. Its note names the switches that change how the picture reads."""
    content["drawing"], content["table"] = draw(scene.display, flow), lambda: flow_contents.table(scene, flow)
    off = _switched_off(scene)
    notes = [f"off.{part}" for part in (Part.CROSS_ATTENTION, Part.FFN, Part.FUTURE_MASK) if part in off]
    notes += ["flow.heads_off"] * any(isinstance(part, Head) for part in off)
    if notes:
        content["note"] = " ".join(map(scene.say, notes))
    return scene.screen({}, **content)


def _switched_off(scene: StageScene) -> set[Part | Head]:
    """Return the parts that are off, less the decoder's where the picture shows the encoder alone."""
    off = set(scene.run.settings.off)
    if not scene.spec.shows_flow and not scene.place.in_decoder:
        off -= {Part.CROSS_ATTENTION, Part.FUTURE_MASK}
        off -= {head for head in scene.model.all_heads if head.kind != "encoder"}
    return off


def words(scene: StageScene) -> dict[str, str]:
    found = scene.voice.words("flow.key", cells=min(CELLS, scene.config.d_model))
    if any(isinstance(part, Head) for part in _switched_off(scene)):
        found["ribbon"] = found["ribbon_some_heads"]
    elif scene.config.heads == 1:
        found["ribbon"] = found["ribbon_one_head"]
    if scene.is_off(Part.CROSS_ATTENTION):  # nothing draws on the encoder's output then
        found["rails"] = found["rails"].splitlines()[0]
    return found | {"ribbon_exactly": found["ribbon"]}


def share(scene: StageScene) -> str:
    run, step = scene.run, scene.place.step
    return percent(
        float(softmax(run.trace_at(step).logits[run.rows[step]].astype(float))[run.output_ids[step]])
    )


def whole_model_pickers(scene: StageScene) -> frozenset[Picker]:
    stacks = scene.model.stacks
    used: dict[Picker, bool] = {
        "step": True,
        "token": len(stacks) > 1,
        "layer": flow_contents.folds(scene, stacks),
    }
    return frozenset(name for name in used if used[name])
