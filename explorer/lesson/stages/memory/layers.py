"""A stack's layers, one after another."""

from explorer.lesson.navigation.screens import Picker, ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, flow, flow_contents, pickers, places, switches
from explorer.lesson.stages.common.formulas import stack_formula
from explorer.lesson.stages.common.motion import still


def picture(scene: StageScene) -> Screen:
    count = scene.model.stack(scene.stage.side).layers
    depth = {1: "one", 2: "two", 3: "three"}.get(count, "many")
    if scene.place.layer:  # "again in layer 2" is true only after layer 1
        depth = "many"
    return flow.screen(
        scene,
        flow_contents.one_stack(scene, flow.words(scene)),
        title=scene.say(f"flow.again.title_{depth}"),
        text=scene.say("flow.again.text_one" if count == 1 else "flow.again.text"),
    )


def stack_pickers(scene: StageScene) -> frozenset[Picker]:
    is_folded = flow_contents.folds(scene, [scene.model.stack(scene.stage.side)])
    return (pickers.following("layer") if is_folded else pickers.following())(scene)


SCREEN = ScreenSpec(
    part="layers",
    belongs=lambda _, stage: stage.kind == "memory",
    place=places.on_example,
    picture=picture,
    formula=stack_formula,
    motion=still,
    strip=carried.no_strip,
    pickers=stack_pickers,
    switches=switches.none,
    prerendered=frozenset(),
    shows_flow=False,
)
