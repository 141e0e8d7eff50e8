"""One head's weights, drawn as lines between the tokens."""

from explorer.figures.diagrams.attention import token_lines
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still


def picture(scene: StageScene) -> Screen:
    selection = Selection.of(scene)
    drawing = token_lines(
        scene.display, selection.weights()[scene.place.head], selection.queries, selection.keys
    )
    return scene.screen(
        selection.facts,
        summary=selection.summary,
        chosen=selection.is_chosen,
        drawing=drawing,
        table=lambda: selection.table(selection.attention.weights),
        worked=selection.worked(),
    )


SCREEN = ScreenSpec(
    part="lines",
    belongs=lambda _, stage: stage.kind == "attention",
    place=places.on_example,
    picture=picture,
    formula=attention_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
