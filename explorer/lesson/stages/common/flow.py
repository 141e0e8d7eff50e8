"""The three screens that show the flow: the opening, a stack's layers, and the recap."""

from dataclasses import replace
from typing import Unpack

from explorer.arrays import softmax
from explorer.figures.base.style import percent
from explorer.figures.flow import Flow, draw
from explorer.figures.flow.stack import CELLS
from explorer.lesson.scene.screen import Content, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import flow_contents
from explorer.lesson.stages.softmax.probabilities import step_ending
from explorer.model import Head, Part


def opening(scene: StageScene) -> Screen:
    """Its key explains only the ribbons, and in plain words."""
    words = _words(scene)
    words |= {"ribbon": words["ribbon_plainly"], "vector": "", "node": ""}
    return _screen(scene, flow_contents.whole(scene, words), summary=_step_summary(scene))


def layers(scene: StageScene) -> Screen:
    count = scene.model.stack(scene.stage.side).layers
    depth = {1: "one", 2: "two", 3: "three"}.get(count, "many")
    if scene.place.layer:  # "again in layer 2" is true only after layer 1
        depth = "many"
    return _screen(
        scene,
        flow_contents.one_stack(scene, _words(scene)),
        title=scene.say(f"flow.again.title_{depth}"),
        text=scene.say("flow.again.text_one" if count == 1 else "flow.again.text"),
    )


def recap(scene: StageScene) -> Screen:
    """The picture's headings get the numerals of the sections that explain them. The first is the whole."""
    whole = flow_contents.whole(scene, _words(scene))
    *numerals, last = list("②③⑤" if len(whole.stacks) > 1 else "③④")
    stacks = [
        replace(stack, title=f"{n} {stack.title}") for n, stack in zip(numerals, whole.stacks, strict=True)
    ]
    choice = whole.choice and replace(whole.choice, title=f"{last} {scene.say('flow.output_layer')}")
    contents = Flow(stacks, choice, {**whole.words, "rails": f"④ {whole.words['rails']}"})
    key = "ends_at_once" if step_ending(scene) == "ends_at_once" else "among_all"
    summary = scene.say(
        f"flow.step.{key}", share=_share(scene), output=scene.or_nothing(scene.run.text.strip())
    )
    return _screen(scene, contents, summary=summary)


def _screen(scene: StageScene, flow: Flow, **content: Unpack[Content]) -> Screen:
    """Its note names the switches that change how the picture reads."""
    content["drawing"], content["table"] = draw(scene.display, flow), lambda: flow_contents.table(scene, flow)
    off = _switched_off(scene)
    notes = [f"off.{part}" for part in (Part.CROSS_ATTENTION, Part.FFN, Part.FUTURE_MASK) if part in off]
    notes += ["flow.heads_off"] * any(isinstance(part, Head) for part in off)
    if notes:
        content["note"] = " ".join(map(scene.say, notes))
    return scene.screen({}, **content)


def _switched_off(scene: StageScene) -> set[Part | Head]:
    """The parts that are off, less the decoder's where the picture shows the encoder alone."""
    off = set(scene.run.settings.off)
    if scene.part == "layers" and not scene.place.in_decoder:
        off -= {Part.CROSS_ATTENTION, Part.FUTURE_MASK}
        off -= {head for head in scene.model.all_heads if head.kind != "encoder"}
    return off


def _words(scene: StageScene) -> dict[str, str]:
    words = scene.voice.words("flow.key", cells=min(CELLS, scene.config.d_model))
    if any(isinstance(part, Head) for part in _switched_off(scene)):
        words["ribbon"] = words["ribbon_some_heads"]
    elif scene.config.heads == 1:
        words["ribbon"] = words["ribbon_one_head"]
    if scene.is_off(Part.CROSS_ATTENTION):  # nothing draws on the encoder's output then
        words["rails"] = words["rails"].splitlines()[0]
    return words | {"ribbon_exactly": words["ribbon"]}


def _share(scene: StageScene) -> str:
    run, step = scene.run, scene.place.step
    return percent(
        float(softmax(run.trace_at(step).logits[run.rows[step]].astype(float))[run.output_ids[step]])
    )


def _step_summary(scene: StageScene) -> str:
    so_far = scene.or_nothing(scene.run.text_after(scene.place.step))
    return scene.say(f"flow.step.{step_ending(scene)}", share=_share(scene), so_far=so_far)
