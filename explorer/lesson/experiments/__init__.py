"""Experiments: nine prepared questions, each asking for a guess first, and eight open tools."""

import dataclasses
from collections.abc import Callable

from explorer.lesson.experiments import choosing, inside, passage, removing, roles, training, varying
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Link, Screen
from explorer.lesson.tour import Place
from explorer.lesson.view import View, link

PREPARED: dict[str, Callable[[Scene], Screen]] = {
    "order": varying.order,
    "mask": varying.mask,
    "source": varying.source,
    "scaling": removing.scaling,
    "heads": removing.heads,
    "parts": removing.parts,
    "choice": choosing.choice,
    "training": training.training,
    "passage": passage.passage,
}
TOOLS: dict[str, Callable[[Scene], Screen]] = {
    "switches": removing.switchboard,
    "sampling": choosing.sampling,
    "target": choosing.target,
    "beams": choosing.beams,
    "lens": inside.lens,
    "roles": roles.roles,
    "attribution": inside.attribution,
    "compare": inside.compare,
}
EXPERIMENTS = PREPARED | TOOLS
# The guess that holds for the prepared sentence, and for most others.
ANSWERS = dict(zip(PREPARED, (2, 2, 1, 3, 1, 3, 1, 3, 2), strict=True))
GUESSES = 3
NO_GUESS = GUESSES + 1


def experiment_screen(scene: Scene) -> Screen:
    name, guess = scene.view.experiment, scene.view.guess
    if name in TOOLS:
        return TOOLS[name](scene)
    options = [Link(scene.say(f"experiment.{name}.guess_{n}"), link(guess=n)) for n in range(1, GUESSES + 1)]
    if not guess:
        question = scene.say(f"experiment.{name}.question")
        return Screen(
            scene.say(f"experiment.{name}.title"),
            question,
            guesses=[*options, Link(scene.say("ui.no_guess"), link(guess=NO_GUESS))],
        )
    usual = options[ANSWERS[name] - 1].label
    verdict = "right" if guess == ANSWERS[name] else "wrong" if guess <= GUESSES else "none"
    return dataclasses.replace(PREPARED[name](scene), formula=scene.say(f"ui.guess_{verdict}", usual=usual))


def link_to(view: View, name: str) -> str:
    """Only the passage experiment needs the question model, so entering or leaving it changes the task."""
    if name == "passage" and view.task != "question" and view.question is None:
        return link(experiment=name, task="question")
    if view.experiment == "passage" and name not in ("passage", ""):
        return link(experiment=name, task="translate")
    return link(experiment=name)


def place(view: View, awaits_guess: bool) -> Place:
    names = list(EXPERIMENTS)
    here = names.index(view.experiment)
    back = link_to(view, names[here - 1]) if here else None
    onward = link_to(view, names[here + 1]) if here + 1 < len(names) else None
    return Place(back, link(guess=NO_GUESS) if awaits_guess else onward, here + 1, len(names))
