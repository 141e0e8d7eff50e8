"""How GPT writes: a row at a time, more or less by chance, and in a chat."""

import dataclasses

from explorer.inference.any_shape import AnyRun
from explorer.inference.decoding import Sampling
from explorer.lesson.experiments.common.pictures import comparison, output_line, outputs_table
from explorer.lesson.experiments.common.runs import rerun
from explorer.lesson.navigation.example_picker import source_worth
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.stages import StageName
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Buttons, Link, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages import lesson_screen

TEMPERATURES = {"cold": 0.0, "warm": 0.7, "hot": 1.4}


def rows(scene: Scene) -> Screen:
    return _from_lesson(scene, "next-token", "kept")


def chat(scene: Scene) -> Screen:
    return _from_lesson(scene, "tokens", "main")


def turning(scene: Scene) -> Screen:
    return _from_lesson(scene, "masked-attention", "turning")


def last_word(run: AnyRun) -> int:
    """Return the position of the student's last token, since a template's tokens come after it."""
    worth = source_worth(run)[: len(run.source_ids)]
    return max(range(len(worth)), key=lambda n: (worth[n] > 0, n))


def temperature(scene: Scene) -> Screen:
    seed = scene.view.pick + 1
    runs = {
        scene.voice.caption(name, temperature=f"{value:g}"): rerun(scene, sampling=Sampling(value, seed=seed))
        for name, value in TEMPERATURES.items()
    }
    lines = (output_line(caption, run, scored=True, room=14) for caption, run in runs.items())
    return scene.screen(
        {"different": len({run.output_ids for run in runs.values()})},
        drawing=comparison(scene, *lines, size=26),
        table=outputs_table(scene, runs),
        controls=[Buttons("", [Link(scene.say("ui.sample_again"), link(pick=seed))])],
    )


def _from_lesson(scene: Scene, stage: StageName, part: str) -> Screen:
    """Return that screen of this model's own lesson, under the comparison's words."""
    view = scene.view.changed(stage=stage, part=part)
    screen = lesson_screen(
        StageScene.of(scene.engine, view, scene.task, scene.run, scene.voice.lang, scene.display)
    )
    title, text, hint = map(scene.voice.caption, ("title", "text", "hint"))
    return dataclasses.replace(screen, title=title, text=text, hint=hint, formula="")
