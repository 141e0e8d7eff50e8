"""The opening screen: the whole model at work on the sentence."""

from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, flow, flow_contents, places, switches
from explorer.lesson.stages.common.endings import step_ending
from explorer.lesson.stages.common.formulas import whole_model_formula
from explorer.lesson.stages.common.motion import still


def picture(scene: StageScene) -> Screen:
    """Return the flow. Its key explains only the ribbons, and in plain words."""
    words = flow.words(scene)
    words |= {"ribbon": words["ribbon_plainly"], "vector": "", "node": ""}
    return flow.screen(scene, flow_contents.whole(scene, words), summary=_step_summary(scene))


def _step_summary(scene: StageScene) -> str:
    so_far = scene.or_nothing(scene.run.text_after(scene.place.step))
    return scene.say(f"flow.step.{step_ending(scene)}", share=flow.share(scene), so_far=so_far)


SCREEN = ScreenSpec(
    part="flow",
    belongs=lambda _, stage: stage.kind == "overview",
    place=places.on_example,
    picture=picture,
    formula=whole_model_formula,
    motion=still,
    strip=carried.no_strip,
    pickers=flow.whole_model_pickers,
    switches=switches.none,
    prerendered=frozenset({"step"}),
    shows_flow=True,
)
