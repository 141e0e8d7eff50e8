"""Experiments: prepared questions, which ask for a guess first, and open tools.

Each file here is one experiment, and exports it as `EXPERIMENT`. What they share is in `bench/`.
"""

import dataclasses
import importlib
import pkgutil
from collections.abc import Mapping

from explorer.figures.style import Display
from explorer.lesson.experiments.bench.record import Experiment, Finding, Guesses
from explorer.lesson.experiments.bench.runs import honoured
from explorer.lesson.links import link
from explorer.lesson.place import Place
from explorer.lesson.request import task_of
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Link, Progress, Screen
from explorer.lesson.view import View
from explorer.lesson.voice import Voice
from explorer.running.runs import Run
from explorer.tasks import TRANSLATE, Task

_found: list[Experiment] = [
    importlib.import_module(f"{__name__}.{module.name}").EXPERIMENT
    for module in pkgutil.iter_modules(__path__)
    if not module.ispkg
]
EXPERIMENTS: Mapping[str, Experiment] = {one.name: one for one in sorted(_found, key=lambda one: one.order)}


def first(task: Task) -> Experiment:
    """The one made for this task, or else the first of all."""
    return min(EXPERIMENTS.values(), key=lambda one: (one.task is not task, one.order))


def experiment_scene(view: View, task: Task, run: Run, lang: str, display: Display) -> Scene:
    experiment = EXPERIMENTS[view.experiment]
    place = Place.of(view, run, experiment.side, experiment.last_layer)
    voice = Voice.of(lang, [f"experiment.{experiment.name}"], run, task, place)
    return Scene(view, task, run, place, voice, display)


def experiment_screen(scene: Scene) -> Screen:
    view, experiment = scene.view, EXPERIMENTS[scene.view.experiment]
    if problem := experiment.why_not(scene.checkpoint):
        raise problem
    if experiment.guesses and not view.guess:
        return _question(scene, experiment.guesses)
    run = honoured(experiment, scene)
    shown = experiment.show(experiment_scene(view, scene.task, run, scene.voice.lang, scene.display))
    if isinstance(shown, Finding):
        assert experiment.guesses
        return dataclasses.replace(shown.screen, verdict=_verdict(scene, experiment.guesses, shown.outcome))
    return shown


def link_to(view: View, name: str) -> str:
    """Opens an experiment, or with no name, the lesson."""
    needed, left = (EXPERIMENTS[one].task if one in EXPERIMENTS else None for one in (name, view.experiment))
    if needed and needed is not task_of(view):
        return link(experiment=name, task=needed.name)
    if left and name and not needed:
        return link(experiment=name, task=TRANSLATE.name)
    return link(experiment=name)


def progress(view: View, awaits_guess: bool) -> Progress:
    names, guesses = list(EXPERIMENTS), EXPERIMENTS[view.experiment].guesses
    here = names.index(view.experiment)
    back = link_to(view, names[here - 1]) if here else None
    onward = link_to(view, names[here + 1]) if here + 1 < len(names) else None
    return Progress(back, _no_guess(guesses) if guesses and awaits_guess else onward, here + 1, len(names))


def _question(scene: Scene, guesses: Guesses) -> Screen:
    options = [Link(_worded(scene, name), link(guess=n)) for n, name in enumerate(guesses.offered, 1)]
    options.append(Link(scene.say("ui.no_guess"), _no_guess(guesses)))
    return Screen(scene.voice.caption("title"), scene.voice.caption("question"), guesses=options)


def _verdict(scene: Scene, guesses: Guesses, outcome: str | None) -> str:
    """A tick needs this very run to bear the guess out."""
    guessed = dict(enumerate(guesses.offered, 1)).get(scene.view.guess)
    if outcome != guesses.usual:
        key = "unusual"
    else:
        key = "right" if guessed == outcome else "wrong" if guessed else "plain"
    return scene.say(f"verdict.{key}", usual=_worded(scene, guesses.usual))


def _worded(scene: Scene, guess: str) -> str:
    return scene.voice.caption(f"guess.{guess}")


def _no_guess(guesses: Guesses) -> str:
    return link(guess=len(guesses.offered) + 1)
