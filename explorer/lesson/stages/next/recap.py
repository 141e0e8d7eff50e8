"""The recap: the whole model again, with the sections that explained each part."""

from dataclasses import replace

from explorer.figures.flow import Flow
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, flow, flow_contents, places, switches
from explorer.lesson.stages.common.endings import step_ending
from explorer.lesson.stages.common.formulas import choice_formula
from explorer.lesson.stages.common.motion import still


def picture(scene: StageScene) -> Screen:
    """Return the flow, with the numeral of the section that explains each part."""
    whole = flow_contents.whole(scene, flow.words(scene))
    *numerals, last = list("②③⑤" if len(whole.stacks) > 1 else "③④")
    stacks = [
        replace(stack, title=f"{n} {stack.title}", does="" if scene.display.narrow else stack.does)
        for n, stack in zip(numerals, whole.stacks, strict=True)
    ]
    choice = whole.choice and replace(whole.choice, title=f"{last} {scene.say('flow.output_layer')}")
    contents = Flow(stacks, choice, {**whole.words, "rails": f"④ {whole.words['rails']}"})
    key = "ends_at_once" if step_ending(scene) == "ends_at_once" else "among_all"
    summary = scene.say(
        f"flow.step.{key}", share=flow.share(scene), output=scene.or_nothing(scene.run.text.strip())
    )
    return flow.screen(scene, contents, summary=summary)


SCREEN = ScreenSpec(
    part="recap",
    belongs=lambda _, stage: stage.kind in ("next", "blank"),
    place=places.at_example_choice,
    picture=picture,
    formula=choice_formula,
    motion=still,
    strip=carried.no_strip,
    pickers=flow.whole_model_pickers,
    switches=switches.none,
    prerendered=frozenset(),
    shows_flow=True,
)
