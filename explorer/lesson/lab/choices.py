"""The lab's links: between its screens, to other settings, and on into the lesson."""

from dataclasses import replace
from typing import Any

from explorer.figures.diagrams.training_runs import BADGES
from explorer.inference.lab.plan import CHOICES, UPDATES, Plan
from explorer.lesson.lab.lab_scene import LabScene
from explorer.lesson.lab.trials import DEPTHS, ONE_UPDATE, TRIALS
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.screen import Buttons, Control, Link, Menu
from explorer.model import Part
from explorer.tasks.toys import IN_THE_LAB, LETTERS, REVERSE

SEEDS_OFFERED = 20
BY_HAND = link(task=LETTERS.name, model=LETTERS.default_model, stage="overview", part=None)


def to_toy(name: str) -> str:
    return link(lab=name, trial=None, experiment=None)


def to_trial(name: str) -> str:
    return link(lab=REVERSE.name, trial=name, experiment=None)


def to_result(trial: str, guess: int = 0) -> str:
    """Return the link past a question's guess and its training."""
    updates = None if trial == ONE_UPDATE else UPDATES
    guessed = link(guess=guess) if guess else TRIALS[trial].guesses.skip
    return f"{to_trial(trial)}&{guessed}&{link(updates=updates)}"


def into_lesson(view: View, plan: Plan, text: str) -> str:
    """Return the link to the lesson on a run's model. It keeps the question and guess, for the way back."""
    model = link(task=plan.toy.name, model=plan.model_name, text=text, stage="overview", part=None, off=None)
    # Without `left`, the experiment that was last open cannot take this guess for its own.
    question = link(trial=view.lab.trial, depth=view.lab.depth or None, guess=view.guess or None, left=None)
    return f"{model}&{question}"


def back_to(view: View, plan: Plan) -> str:
    """Return the link back to the lab, from the lesson on a model that was trained there."""
    kept = link(attempt=view.text, depth=view.lab.depth or None)
    if view.lab.trial in TRIALS:
        return f"{to_result(view.lab.trial, view.guess)}&{kept}"
    first = view.lab.first if plan.written == view.lab.second else plan.written
    return f"{to_toy(plan.toy.name)}&{kept}&{link(first=first, updates=UPDATES)}"


def contents(scene: LabScene) -> dict[str, list[Link]]:
    """Return the links to the lab's screens, under their headings."""
    toys = [
        Link(scene.say(f"free.{name}.name"), to_toy(name), toy is scene.toy and not scene.trial)
        for name, toy in IN_THE_LAB.items()
        if toy is REVERSE or not scene.replays
    ]
    trials = [
        Link(scene.say(f"trial.{name}.name"), to_trial(name), name == scene.view.lab.trial)
        for name in scene.offered_trials
    ]
    groups = {"free": toys, "trials": trials, "by_hand": [Link(scene.say("tiny"), BY_HAND)]}
    return {scene.say(f"contents.{name}"): links for name, links in groups.items()}


def settings(scene: LabScene) -> list[Control]:
    """Return the controls that change the runs. A prepared question offers only what keeps its point."""
    if scene.replays:
        return []
    if not scene.trial:
        return _of_a_run(scene)
    depths = [Link(str(depth), link(depth=depth), depth == scene.depth) for depth in DEPTHS]
    return [
        *[Buttons(scene.say("setting.depth"), depths)] * (scene.view.lab.trial == "depth"),
        _seeds(scene, 0),
    ]


def _of_a_run(scene: LabScene) -> list[Control]:
    edited = 1 if scene.view.lab.editing == 2 and len(scene.plans) > 1 else 0
    plan = scene.plans[edited]
    which = [
        Link(scene.say("setting.run", badge=BADGES[n]), link(editing=n + 1), n == edited)
        for n in range(len(scene.plans))
    ]
    # Adding or removing a run keeps what has been learned.
    shown = None if scene.view.lab.train else scene.view.lab.updates or None
    if len(which) == 1:
        which.append(Link(scene.say("setting.add"), link(second=plan.written, editing=2, updates=shown)))
    else:
        which.append(Link(scene.say("setting.remove"), link(second=None, editing=None, updates=shown)))
    sizes = [
        Buttons(
            scene.say(f"setting.{name}"),
            [
                Link(str(size), _changed(scene, edited, **{name: size}), size == getattr(plan, name))
                for size in choices
            ],
        )
        for name, choices in CHOICES.items()
    ]
    parts = [
        Link(scene.say(f"part.{part}"), _changed(scene, edited, off=plan.off ^ {part}), part in plan.off)
        for part in Part
    ]
    return [Buttons("", which), *sizes, _seeds(scene, edited), Buttons(scene.say("setting.off"), parts)]


def _seeds(scene: LabScene, run: int) -> Menu:
    chosen = scene.plans[run].seed
    options = [
        Link(str(seed), _changed(scene, run, seed=seed), seed == chosen)
        for seed in sorted({*range(SEEDS_OFFERED), chosen})
    ]
    return Menu(scene.say("setting.seed"), options)


def _changed(scene: LabScene, run: int, **values: Any) -> str:
    written = replace(scene.plans[1] if run else scene.first, **values).written
    return link(second=written) if run else link(first=written)
