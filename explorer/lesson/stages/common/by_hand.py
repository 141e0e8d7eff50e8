"""A stage's operations with every number written out, in a model that is small enough."""

from collections.abc import Iterable

from explorer.inference.any_shape import AnyRun
from explorer.lesson.by_hand import numbers
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.screens import ScreenSpec, opening_screen
from explorer.lesson.navigation.stages import SHEETS, Stage
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places
from explorer.lesson.stages.common.motion import still
from explorer.model import Head, Part


def formula(scene: StageScene) -> str:
    """Return the formula of the screen on which this stage opens."""
    return opening_screen(scene.model, scene.stage).formula(scene)


def place(view: View, run: AnyRun, stage: Stage) -> Place:
    """Return the example's place at every stage, so that one step's numbers can be followed to the end."""
    return (places.at_example_choice if stage.chooses else places.on_example)(view, run, stage)


def stage_switches(scene: StageScene) -> Iterable[Part | Head]:
    return opening_screen(scene.model, scene.stage).switches(scene)


SCREEN = ScreenSpec(
    part="numbers",
    belongs=lambda model, stage: model.by_hand and stage.kind in SHEETS,
    place=place,
    picture=numbers,
    formula=formula,
    motion=still,
    strip=carried.no_strip,
    pickers=pickers.following(),
    switches=stage_switches,
    prerendered=frozenset(),
    shows_flow=False,
)
