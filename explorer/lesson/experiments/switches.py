"""Switches."""

from explorer.figures.style import percent
from explorer.lesson import request
from explorer.lesson.experiments.bench.pictures import comparison, output_line
from explorer.lesson.experiments.bench.record import ALL_CHANGES, Experiment
from explorer.lesson.experiments.bench.runs import rerun
from explorer.lesson.links import link
from explorer.lesson.names import part_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Link, Menu, Screen
from explorer.model import Head, Part
from explorer.running import switches


def show(scene: Scene) -> Screen:
    run, base, off = scene.run, request.plain_run(scene.task, scene.run), scene.run.settings.off

    def toggle(part: Part | Head) -> Link:
        name = part_name(scene.voice.lang, part)
        label = scene.say("change.off", part=name) if part in off else name
        return Link(label, link(off=switches.written(off ^ {part})), part in off)

    kept = rerun(scene, off=off, target=base.output_ids)
    shown = (
        output_line(scene, scene.say("ui.original"), base),
        output_line(scene, scene.say("ui.changed"), run, base),
    )
    controls = [
        Buttons(scene.say("experiment.switches.parts"), list(map(toggle, Part))),
        Menu(
            scene.say("experiment.switches.heads"),
            [
                Link("…", "", True),
                *(toggle(head) for head in switches.all_heads(scene.config) if head not in off),
            ],
        ),
        Buttons("", [Link(scene.say("ui.walk"), link(experiment="", stage="overview"))]),
    ]
    before, after = (percent(float(one.output_probabilities.mean())) for one in (base, kept))
    summary = scene.say(f"experiment.switches.{'effect' if off else 'all_on'}", before=before, after=after)
    drawing = comparison(scene, *shown[: 1 if run is base else 2], size=28)
    return scene.screen({}, drawing=drawing, summary=summary, controls=controls)


EXPERIMENT = Experiment(
    name="switches",
    order=100,
    show=show,
    honours=ALL_CHANGES,
)
