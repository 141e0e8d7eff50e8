"""Play. It moves the view's `step`, while `focus` keeps the step that the tour follows."""

from typing import NamedTuple

from explorer.lesson.navigation import tour
from explorer.lesson.navigation.links import link
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.stage_scene import StageScene


class Play(NamedTuple):
    start: str
    onward: str | None  # the next move, while it plays


def play(scene: Scene) -> Play:
    """Return Play's links. It stays on the screen, so that the class can watch that screen change."""
    view, place = scene.view, scene.place
    first = link(step=1, focus=place.focus + 1)
    onward = link(step=place.step + 2, focus=place.focus + 1) if place.step + 1 < scene.run.steps else None
    if scene.run.last_side == "encoder" and shows_flow(scene):  # one pass fills every blank
        first, onward = link(step=place.step + 1), None
    elif scene.run.first_side == "decoder":  # the newest token is followed again
        first, onward = f"{first}&{link(token=None)}", onward and f"{onward}&{link(token=None)}"
    if shows_flow(scene):  # from the beginning, unless it was paused
        return Play(onward if onward and view.tour.focus else first, onward)
    return Play(onward or first, onward)


def to_step(scene: Scene, step: int) -> str:
    """Return the link of a click on an output token. The flow can show any step itself."""
    if shows_flow(scene) and len(scene.model.stacks) > 1:
        return link(step=step + 1, focus=scene.place.focus + 1)
    return tour.to_step(scene, step)


def shows_flow(scene: Scene) -> bool:
    return isinstance(scene, StageScene) and scene.spec.shows_flow
