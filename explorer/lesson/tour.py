"""The default path through the lesson: one layer and one token in detail, then token by token.

Play and the loop move the view's `step`. Its `focus` and `resume` keep the tour's place meanwhile.
"""

from functools import lru_cache

from explorer.lesson.links import Changes, link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Progress
from explorer.lesson.stage_scene import StageScene
from explorer.lesson.stages import PartName, Stage, StageName, Stop, stages_of, stop_named
from explorer.model.description import Description

# Where the tour shows other than a stage's first part. Parts that a model lacks are skipped.
DETOURS: dict[StageName, tuple[PartName, ...]] = {
    "encoder-embedding": ("sum", "waves"),
    "encoder-attention": ("heads", "qkv", "bias", "scores", "mix", "add"),
    "encoder-attention-norm": ("add", "histogram"),
    "masked-attention": ("mask",),
    "cross-attention": ("heads", "reading"),
}


@lru_cache(maxsize=32)
def every_stop(model: Description) -> tuple[Stop, ...]:
    return tuple(Stop(stage, part) for stage in stages_of(model).values() for part in stage.parts)


@lru_cache(maxsize=32)
def route(model: Description) -> tuple[Stop, ...]:
    return tuple(
        stop for stop in every_stop(model) if stop.part in DETOURS.get(stop.stage.name, stop.stage.parts[:1])
    )


def progress(scene: StageScene) -> Progress:
    """From a screen that is not on the route, Next and Back lead to its neighbours that are."""
    shown, step, focus = Stop(scene.stage, scene.part), scene.place.step, scene.place.focus
    stage, _, part = scene.view.resume.partition(".")
    here = stop_named(scene.model, stage, part) if stage else shown
    stops, every = route(scene.model), every_stop(scene.model)
    passed = every[: every.index(here) + 1]
    behind = [stop for stop in stops if stop in passed[:-1]] if here == shown else [here]
    ahead = [stop for stop in stops if stop not in passed]
    if not ahead:
        focus = min(focus, step)
    back = _link(scene, *behind[-1], focus) if behind else None
    total = len(stops) + scene.run.steps - 1 - focus
    if ahead:
        return Progress(back, _link(scene, *ahead[0], focus), len(stops) - len(ahead), total)

    if step > focus:
        back = link(step=step, focus=focus + 1 if step - 1 > focus else None)
    onward = link(step=step + 2, focus=focus + 1) if step + 1 < scene.run.steps else None
    return Progress(back, onward, len(stops) + step - focus, total)


def jump(scene: Scene, stage: Stage, part: PartName | None = None) -> str:
    """A click on the map. A paused step is worth following there, but the end of Play is not."""
    place = scene.place
    stays = stage.side == "decoder" and place.step + 1 < scene.run.steps
    return _link(scene, stage, part, place.step if stays else place.focus)


def to_step(scene: Scene, step: int) -> str:
    """A click on an output token. From the encoder, it leads to where steps happen."""
    if isinstance(scene, StageScene) and (scene.stage.kind == "next" or not scene.place.in_decoder):
        return link(stage="next-token", step=step + 1, focus=min(step, scene.place.focus) + 1)
    return link(step=step + 1, focus=None)


def _link(scene: Scene, stage: Stage, part: PartName | None, step: int) -> str:
    """Going to the overview starts the tour afresh."""
    changes = Changes(stage=stage.name, part=part, experiment=None, focus=None, resume=None)
    if stage.kind == "overview":
        changes["step"] = None
    elif stage.side == "decoder" or scene.view.step:
        changes["step"] = step + 1
    return link(**changes)
