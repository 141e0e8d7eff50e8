"""The source, shaded by where the decoder looks while it writes one token."""

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import OUTPUT, WINDOW, number, window
from explorer.figures.diagrams import sentences
from explorer.figures.diagrams.sentences import Line
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.example_picker import source_worth
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene import origins
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection, shaded
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still

MOST_NUMBERS = 30  # under the tokens of running text


def picture(scene: StageScene) -> Screen:
    run, step, tokens = scene.run, scene.place.step, scene.run.source_tokens
    row = scene.attention.weights[:, step].mean(0).tolist()
    output = [
        Chip(
            run.output_tokens[n],
            OUTPUT,
            marked=n == step,
            link=tour.to_step(scene, n),
            key=token_key("written", n),
        )
        for n in window(run.steps, step, 14)
    ]
    ranked = sorted(range(len(row)), key=row.__getitem__, reverse=True)
    best = ranked[0]
    worth = source_worth(run)  # nothing for punctuation, the end token or a prompt's words
    word = next((n for n in ranked if worth[n]), best)
    axis = Selection.of(scene).all_keys._replace(links=[""] * len(row), marked=best)
    numbered = range(len(row)) if len(row) <= MOST_NUMBERS else (best, word)
    lines = (
        Line(scene.say("label.writing"), output),
        *origins.apart(run, scene.voice.lang, scene.say("label.reading"), shaded(axis, row, numbered)),
    )
    widest = (
        size for size in (30, 27, 24) if all(sentences.fits(scene.display, line, size) for line in lines)
    )
    drawing = sentences.lines(
        scene.display, *lines, size=next(widest, 20 if scene.display.narrow or len(row) > WINDOW else 24)
    )
    wording = "summary" if worth[best] else "rests" if word == best else "rests_then_word"
    values = {
        "key": tokens[best],
        "weight": number(row[best]),
        "word": tokens[word],
        "its_weight": number(row[word]),
    }
    return scene.screen(
        values,
        summary=scene.voice.caption(wording, **values),
        drawing=drawing,
        table=lambda: tables.columns(tokens, {scene.say("label.weight"): row}),
    )


SCREEN = ScreenSpec(
    part="reading",
    belongs=lambda _, stage: stage.name == "cross-attention",
    place=places.on_example,
    picture=picture,
    formula=attention_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer"),
    switches=switches.of_sublayer,
    prerendered=frozenset({"step"}),
    shows_flow=False,
)
