"""The attention weights of one head, beside the other heads'."""

import numpy as np

from explorer.analysis.habits import Habit, layer_habits, measurements_for
from explorer.figures.base.chart import Axis
from explorer.figures.base.drawing import Drawing
from explorer.figures.base.style import WINDOW, number
from explorer.figures.charts.heads import Callout, Heads, Window, heads_chart
from explorer.figures.diagrams import sentences
from explorer.figures.diagrams.sentences import Line
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene import origins
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection, shaded
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still
from explorer.lesson.wording.names import habit_pairs
from explorer.model import Head

WHOLE_MATRIX = 22  # tokens; a longer source gets a window, and shaded running text


def picture(scene: StageScene) -> Screen:
    selection, kind = (
        Selection.of(scene, WINDOW if scene.display.narrow else WHOLE_MATRIX),
        scene.stage.attention,
    )
    if not selection.is_whole:
        selection = Selection.of(scene, *((7, 9) if scene.display.narrow else (9, 12)))
    facts, measured = selection.facts, measurements_for(scene.run, scene.place.side)
    habits = layer_habits(scene.run, kind, scene.place.layer, measured)
    words = scene.voice.words("diagram.heads", **facts)
    heads = Heads(
        selection.whole_weights,
        scene.numbered("head", scene.config.heads, scene.place.head)._replace(
            title=words["usual" if measured else "here"]
        ),
        [scene.say(f"habit.{habit.name}.name") for habit in habits],
    )
    written = Axis(scene.run.output_tokens, words["writes"], marked=selection.query)
    chart = heads_chart(
        scene.display,
        heads,
        selection.all_queries,
        selection.all_keys._replace(marked=selection.key),
        Window(selection.rows, selection.columns),
        selection.scale,
        heading=selection.heading,
        callout=_callout(selection),
        outcomes=written if kind == "cross" and not scene.display.narrow else None,
    )
    is_hidden_elsewhere = np.isnan(selection.whole_weights).any() and not np.isnan(selection.weights()).any()
    asides = (
        _habit_told(scene, habits[scene.place.head]),
        scene.voice.caption("none_hidden") * bool(is_hidden_elsewhere),
    )
    return scene.screen(
        facts,
        summary=scene.say("label.between_sentences").join(
            [scene.voice.caption(_idea(selection), **facts), selection.summary]
        ),
        aside=scene.say("label.between_sentences").join(filter(None, asides)),
        chosen=selection.is_chosen,
        chart=chart,
        drawing=_running_text(selection),
        table=lambda: selection.table(selection.attention.weights),
        worked=selection.worked(),
    )


def _callout(selection: Selection) -> Callout:
    """Return the tag for the cell that was clicked, or else for the row's strongest."""
    scene = selection.scene
    key = selection.key if scene.view.tour.key else selection.strongest
    weight = selection.attention.weights[scene.place.head, selection.query, key]
    facts = selection.facts | {"key": selection.all_keys.labels[key], "weight": number(float(weight))}
    words = scene.voice.words("diagram.heads", **facts)
    return Callout(words["read" if scene.stage.attention == "cross" else "link"], selection.query, key)


def _idea(selection: Selection) -> str:
    """Return the name of the takeaway's first sentence."""
    if selection.is_discarded:
        return "discarded"
    is_far = abs(selection.strongest - selection.query) > 1
    return "idea_far" if is_far and selection.scene.stage.attention == "encoder" else "idea"


def _habit_told(scene: StageScene, habit: Habit) -> str:
    """Return a sentence on the chosen head's habit, and one on its pairs of words if it has any."""
    values = {"does": scene.say(f"habit.{habit.name}.does"), "share": f"{habit.share:.0%}"}
    if not (measured := measurements_for(scene.run, scene.place.side)):
        return scene.say("habit.here", **values)
    record = measured["heads"][str(Head(scene.stage.attention, scene.place.layer, scene.place.head))]
    told = scene.say("habit.usual", texts=f"{measured['texts']:,}", **values)
    pairs = habit_pairs(scene.checkpoint, scene.stage.attention, record)
    return scene.say("habit.pairs", told=told, pairs=pairs) if pairs else told


def _running_text(selection: Selection) -> Drawing | None:
    """Return a long source as text, shaded by the chosen row, since the window holds little of it."""
    scene = selection.scene
    if len(selection.all_keys.labels) <= WHOLE_MATRIX or scene.stage.attention == "decoder":
        return None
    row = selection.attention.weights[scene.place.head, selection.query].tolist()
    axis = selection.all_keys if scene.place.in_decoder else selection.all_queries
    caption = scene.say(
        "label.shaded_question" if origins.asked(scene.run) else "label.shaded", **selection.facts
    )
    return sentences.lines(scene.display, Line(caption, shaded(axis, row)), size=15)


SCREEN = ScreenSpec(
    part="heads",
    belongs=lambda _, stage: stage.kind == "attention",
    place=places.on_example,
    picture=picture,
    formula=attention_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset({"layer", "head"}),
    shows_flow=False,
)
