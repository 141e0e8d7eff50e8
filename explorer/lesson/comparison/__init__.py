"""How GPT and BERT relate to the translator: a short tour of its own, after the main one."""

from collections.abc import Callable
from typing import NamedTuple

from explorer.figures.base.style import Display
from explorer.inference.any_shape import AnyRun
from explorer.inference.engine import Engine
from explorer.lesson.comparison import reading, sizes, three, writing
from explorer.lesson.experiments import refusal
from explorer.lesson.experiments.common.fields import Unusable
from explorer.lesson.navigation.links import Changes, link
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.view import View, index
from explorer.lesson.scene.request import task_of
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Progress, Screen
from explorer.lesson.wording.voice import Voice
from explorer.locales import say
from explorer.tasks import CHAT, CONTINUE, FILL, TRANSLATE, Task, Typed


class Point(NamedTuple):
    name: str  # its words are under `shapes.NAME`
    task: Task  # whose default model it runs, on the text in the box
    show: Callable[[Scene], Screen]
    pickers: frozenset[str] = frozenset()
    follows: Callable[[AnyRun], int] | None = None  # this token, until the student picks one


POINTS = (
    Point("halves", TRANSLATE, three.halves),
    Point("looks", TRANSLATE, three.looks, frozenset({"layer"})),
    Point("guesses", TRANSLATE, three.guesses),
    Point("rows", CONTINUE, writing.rows, frozenset({"layer", "head", "step"})),
    Point("temperature", CONTINUE, writing.temperature),
    Point("both_sides", FILL, reading.both_sides),
    Point("chat", CHAT, writing.chat),
    Point("turning", CHAT, writing.turning, frozenset({"layer", "head", "token"}), writing.last_word),
    Point("sizes", TRANSLATE, sizes.to_scale),
)


def point_of(view: View) -> Point | None:
    return POINTS[index(view.shapes, len(POINTS))] if view.shapes and not view.experiment.name else None


def link_to(view: View, number: int) -> str:
    """Return a link to that screen, counted from 1. The text stays for as long as the task does."""
    task = POINTS[number - 1].task
    go = Changes(shapes=number, experiment=None, step=None, focus=None, token=None, pick=None, other=None)
    return link(**go if task is task_of(view) else go | Changes(task=task.name))


def offered(engine: Engine) -> dict[int, Point]:
    """Return the screens whose model this host has, by their numbers."""
    return {n: one for n, one in enumerate(POINTS, 1) if one.task.default_model in engine.models.entries}


def progress(engine: Engine, view: View) -> Progress:
    """Return where Back and Next lead. Back from the first screen is the recap of the main tour."""
    here = index(view.shapes, len(POINTS)) + 1
    before, after = [n for n in offered(engine) if n < here], [n for n in offered(engine) if n > here]
    back = link_to(view, before[-1]) if before else link(stage="next-token", part="recap")
    onward = link_to(view, after[0]) if after else None
    return Progress(back, onward, len(before) + 1, len(before) + 1 + len(after))


def scene_of(
    engine: Engine, point: Point, view: View, typed: Typed, run: AnyRun, lang: str, display: Display
) -> Scene:
    token = view.token or (point.follows(run) + 1 if point.follows else 0)
    view = view.changed(text=typed.text, token=token)
    place = Place.of(view, run, run.first_side, on_example=True)
    voice = Voice.of(lang, [f"shapes.{point.name}"], run, point.task, place)
    return Scene(engine, view, point.task, run, place, voice, display)


def screen_of(point: Point, scene: Scene) -> Screen:
    try:
        return point.show(scene)
    except Unusable as unusable:
        return refusal(scene, unusable)


def without_model(point: Point, lang: str) -> Screen:
    """Return what can be said while its model is not downloaded."""
    return Screen(say(lang, f"shapes.{point.name}.title"), say(lang, f"shapes.{point.name}.text"))
