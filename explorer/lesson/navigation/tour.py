"""The default path through the lesson: one layer and one token in detail, then token by token.

Play and the loop move the view's `step`. Its `focus` and `resume` keep the tour's place meanwhile.
"""

from collections.abc import Mapping
from functools import lru_cache

from explorer.lesson.navigation.links import Changes, link
from explorer.lesson.navigation.screens import Stop, all_screens, screens_of, spec_at, stop_named
from explorer.lesson.navigation.stages import SHEETS, Stage, StageName, stages_of
from explorer.lesson.navigation.tour_table import IN_PLACE_OF
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Progress
from explorer.lesson.scene.stage_scene import StageScene
from explorer.model.description import Description

SECTIONS: dict[StageName, str] = {  # by the stage that opens each
    "overview": "structure",
    "tokens": "encoder",
    "decoder-embedding": "decoder",
    "cross-attention": "meeting",
    "linear": "output",
}


@lru_cache(maxsize=32)
def every_stop(model: Description) -> tuple[Stop, ...]:
    return tuple(
        Stop(stage, part) for stage in stages_of(model).values() for part in screens_of(model, stage)
    )


@lru_cache(maxsize=32)
def route(model: Description) -> tuple[Stop, ...]:
    def is_visited(stop: Stop) -> bool:
        visits, name = all_screens()[spec_at(model, stop)], stop.stage.name
        names = {name, IN_PLACE_OF.get(name)} if len(model.stacks) == 1 else {name}
        return visits.by_hand if model.by_hand else bool(names & set(visits.full))

    return tuple(filter(is_visited, every_stop(model)))


@lru_cache(maxsize=32)
def sections(model: Description) -> Mapping[str, list[Stop]]:
    """Every screen, under its section of the course."""
    found: dict[str, list[Stop]] = {}
    name, openers = "", SECTIONS
    if len(model.stacks) == 1:
        first_sublayer = next(stage.name for stage in stages_of(model).values() if stage.sublayer)
        openers = {"overview": "structure", "tokens": "input", first_sublayer: "layers", "linear": "output"}
    for stop in every_stop(model):
        name = openers.get(stop.stage.name, name)
        found.setdefault(name, []).append(stop)
    return found


def enters_layers(model: Description, stop: Stop) -> bool:
    """Whether this is the tour's first screen inside a layer of its stack."""
    inside = (one for one in route(model) if one.stage.sublayer and one.stage.side == stop.stage.side)
    return stop == next(inside, None)


def progress(scene: StageScene) -> Progress:
    return _through_sheets(scene, _by_stops(scene)) if scene.model.by_hand else _by_stops(scene)


def sheets_at(stop: Stop) -> int:
    return len(SHEETS[stop.stage.kind]) if stop.part == "numbers" else 1


def _through_sheets(scene: StageScene, by_stops: Progress) -> Progress:
    """A stop has a screen for each of its operations."""
    here, stops = Stop(scene.stage, scene.part), route(scene.model)
    sheet = index(scene.view.tour.sheet, sheets_at(here))
    passed = stops[: by_stops.number - (here in stops)]

    def to(go: str | None, sheet: int) -> str | None:
        return (
            None
            if go is None
            else f"{go}&{link(sheet=sheet + 1 if sheet else None, query=None, key=None)}".lstrip("&")
        )

    return Progress(
        back=to("", sheet - 1) if sheet else to(by_stops.back, sheets_at(passed[-1]) - 1 if passed else 0),
        next=to("", sheet + 1) if sheet + 1 < sheets_at(here) else to(by_stops.next, 0),
        number=by_stops.number + sum(sheets_at(stop) - 1 for stop in passed) + sheet,
        total=by_stops.total + sum(sheets_at(stop) - 1 for stop in stops),
    )


def _by_stops(scene: StageScene) -> Progress:
    """From a screen that is not on the route, Next and Back lead to its neighbours that are."""
    shown, step, focus = Stop(scene.stage, scene.part), scene.place.step, scene.place.focus
    stage, _, part = scene.view.tour.resume.partition(".")
    here = stop_named(scene.model, stage, part) if stage else shown
    if len(scene.model.stacks) == 1:
        return _progress_alone(scene, here)
    stops, every = [stop for stop in route(scene.model) if stop.part != "recap"], every_stop(scene.model)
    passed = every[: every.index(here) + 1]
    behind = [stop for stop in stops if stop in passed[:-1]] if here == shown else [here]
    ahead = [stop for stop in stops if stop not in passed]
    if not ahead and here.part != "recap":
        focus = min(focus, step)
    back = _link(scene, *behind[-1], focus) if behind else None
    total = len(stops) + scene.run.steps - focus  # the later steps, and the recap
    if ahead:
        return Progress(back, _link(scene, *ahead[0], focus), len(stops) - len(ahead), total)
    if here.part == "recap":
        return Progress(_in_loop("main", scene.run.steps - 1, focus), None, total, total)

    if step > focus:
        back = link(step=step, focus=focus + 1 if step - 1 > focus else None)
    goes_on = step + 1 < scene.run.steps
    onward = _in_loop("main", step + 1, focus) if goes_on else _in_loop("recap", focus, focus)
    return Progress(back, onward, len(stops) + step - focus, total)


def _progress_alone(scene: StageScene, here: Stop) -> Progress:
    """One step is explained. The screen on kept rows shows the next one, and Play shows the rest."""
    stops, every, focus = route(scene.model), every_stop(scene.model), scene.place.focus

    def to(stop: Stop) -> str:
        if stop.part == "kept" and focus + 1 < scene.run.steps:
            return f"{_in_loop('kept', focus + 1, focus)}&{link(token=None)}"
        return _link(scene, *stop, focus)

    passed = every[: every.index(here) + 1]
    behind = [stop for stop in stops if stop in passed and stop != Stop(scene.stage, scene.part)]
    ahead = [stop for stop in stops if stop not in passed]
    back, onward = to(behind[-1]) if behind else None, to(ahead[0]) if ahead else None
    return Progress(back, onward, len(stops) - len(ahead), len(stops))


def jump(scene: Scene, stage: Stage, part: str | None = None) -> str:
    """A click on the map. A paused step is worth following there, but the end of Play is not."""
    place = scene.place
    stays = stage.side == scene.run.last_side and place.step + 1 < scene.run.steps
    screens = screens_of(scene.model, stage).values()
    part = part or next((spec.part for spec in screens if all_screens()[spec].from_map), None)
    return _link(scene, stage, part, place.step if stays else place.focus)


def to_step(scene: Scene, step: int) -> str:
    """A click on an output token. From the encoder, it leads to where steps happen."""
    if len(scene.model.stacks) == 1:
        return link(step=step + 1, focus=None, token=None)
    if isinstance(scene, StageScene) and (scene.stage.kind == "next" or not scene.place.in_decoder):
        return link(stage="next-token", step=step + 1, focus=min(step, scene.place.focus) + 1)
    return link(step=step + 1, focus=None)


def _in_loop(part: str, step: int, focus: int) -> str:
    return link(stage="next-token", part=part, step=step + 1, focus=focus + 1, resume=None)


def _link(scene: Scene, stage: Stage, part: str | None, step: int) -> str:
    """Going to the overview starts the tour afresh."""
    changes = Changes(stage=stage.name, part=part, experiment=None, focus=None, resume=None)
    if stage.kind == "overview":
        changes["step"] = None
    elif stage.side == "decoder" or scene.view.step:
        changes["step"] = step + 1
    return link(**changes)
