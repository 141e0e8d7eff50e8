"""Play. It moves the view's `step`, while `focus` and `resume` keep the tour's place."""

from typing import NamedTuple

from explorer.lesson.links import link
from explorer.lesson.scene import Scene
from explorer.lesson.stage_scene import StageScene
from explorer.lesson.stages import stop_named


class Play(NamedTuple):
    start: str
    onward: str | None  # the next move, while it plays


def play(scene: Scene) -> Play:
    """It stays on a decoder stage, to watch that stage change. From elsewhere it shows the loop."""
    view, place = scene.view, scene.place
    if isinstance(scene, StageScene) and place.in_decoder:
        onward = (
            link(step=place.step + 2, focus=place.focus + 1) if place.step + 1 < scene.run.steps else None
        )
        return Play(onward or link(step=1, focus=place.focus + 1), onward)
    stage, part = stop_named(scene.model, view.stage, view.part)
    resume = view.resume or f"{stage.name}.{part}"
    return Play(link(stage="next-token", experiment=None, step=1, focus=place.focus + 1, resume=resume), None)
