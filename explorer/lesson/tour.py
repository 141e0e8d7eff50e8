"""The default path through the lesson: one layer and one token in detail, then token by token."""

from typing import NamedTuple

from explorer.lesson import stages
from explorer.lesson.scene import Scene
from explorer.lesson.stages import STAGES, Stage
from explorer.lesson.view import link

# Where the tour shows other than a stage's first part. Parts that a model lacks are skipped.
DETOURS = {
    "encoder-embedding": {"sum", "waves"},
    "encoder-attention": {"heads", "qkv", "bias", "scores", "mix", "add"},
    "encoder-attention-norm": {"add", "histogram"},
    "masked-attention": {"mask"},
    "cross-attention": {"heads", "reading"},
}


class Place(NamedTuple):
    back: str | None
    next: str | None
    number: int
    total: int


def stops(scene: Scene) -> list[tuple[Stage, str]]:
    chosen = []
    for stage in stages.in_order(scene.config):
        parts = stages.parts(stage, scene.config)
        chosen += [(stage, part) for part in parts if part in DETOURS.get(stage.name, parts[:1])]
    return chosen


def place(scene: Scene) -> Place:
    """From a screen that is not on the tour, Next and Back lead to its neighbours that are."""
    route = stops(scene)
    every = [
        (stage, part) for stage in stages.in_order(scene.config) for part in stages.parts(stage, scene.config)
    ]
    here = every.index((scene.stage, scene.part))
    behind = [stop for stop in route if every.index(stop) < here]
    ahead = [stop for stop in route if every.index(stop) > here]
    back = scene.link_to(*behind[-1]) if behind else None
    total = len(route) + scene.run.steps - 1 - scene.detailed_step
    if ahead:
        return Place(back, scene.link_to(*ahead[0]), len(route) - len(ahead), total)

    beyond = max(0, scene.step - scene.detailed_step)
    onward = link(step=scene.step + 2) if scene.step + 1 < scene.run.steps else None
    return Place(link(step=scene.step) if beyond else back, onward, len(route) + beyond, total)


def play(scene: Scene) -> tuple[str, str | None]:
    """Where Play starts, and its next move. It stays on a decoder stage, to watch that stage change."""
    if scene.view.experiment or not scene.in_decoder:
        return scene.link_to(STAGES["next-token"], step=1), None
    onward = link(step=scene.step + 2) if scene.step + 1 < scene.run.steps else None
    return onward or link(step=1), onward
