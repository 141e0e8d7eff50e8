"""Switches: any parts are switched off, and the output is set beside the original."""

from explorer.arrays import softmax
from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import OUTPUT, percent
from explorer.figures.diagrams.sentences import Line
from explorer.inference import switches
from explorer.lesson.experiments.common.pictures import comparison, output_line
from explorer.lesson.experiments.common.record import Experiment
from explorer.lesson.experiments.common.runs import logits_along, walk_link
from explorer.lesson.navigation.links import link
from explorer.lesson.scene import request
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Buttons, Control, Link, Menu, Screen
from explorer.lesson.wording.names import part_name
from explorer.model import Head, Part


def show(scene: Scene) -> Screen:
    run, original = scene.run, request.plain_run(scene.engine, scene.task, scene.run)
    ids, tokens = original.output_ids, original.output_tokens
    is_changed = bool(run.settings.off or scene.checkpoint.trained)
    before = original.output_probabilities
    after = softmax(logits_along(scene, ids))[range(len(ids)), ids] if is_changed else before
    means = {"before": percent(float(before.mean())), "after": percent(float(after.mean()))}

    shown = [output_line(scene.say("experiment.switches.original", **means), original, beside=[run])]
    if is_changed:
        scored = [
            Chip(token, OUTPUT, below=percent(share))
            for token, share in zip(tokens, after.tolist(), strict=True)
        ]
        shown.append(output_line(scene.say("ui.changed"), run, original))
        shown.append(Line(scene.say("experiment.switches.scored", **means), scored))
    heads = [_toggle(scene, head) for head in scene.model.all_heads if not scene.is_off(head)]
    controls: list[Control] = [
        Buttons(scene.say("experiment.switches.parts"), [_toggle(scene, part) for part in scene.model.parts]),
        Menu(scene.say("experiment.switches.heads"), [Link("…", "", True), *heads]),
        Buttons("", [Link(scene.say("ui.walk"), walk_link(scene, run))]),
    ]
    return scene.screen(
        {},
        drawing=comparison(scene, *shown, size=24),
        summary=scene.say(f"experiment.switches.{'effect' if is_changed else 'all_on'}", **means),
        table=lambda: tables.columns(
            tokens, {scene.say("ui.original"): before, scene.say("ui.changed"): after}
        ),
        controls=controls,
    )


def _toggle(scene: Scene, part: Part | Head) -> Link:
    name, is_off = part_name(scene.voice.lang, part, scene.task.worded_as), scene.is_off(part)
    label = scene.say("change.off", part=name) if is_off else name
    return Link(label, link(off=switches.written(scene.run.settings.off ^ {part})), is_off)


EXPERIMENT = Experiment(name="switches", order=100, show=show)
