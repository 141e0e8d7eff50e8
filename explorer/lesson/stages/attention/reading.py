"""The source, shaded by where the decoder looks while it writes one token."""

from itertools import groupby

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip, Drawing
from explorer.figures.base.style import OUTPUT, number, window
from explorer.figures.diagrams.attention import shaded_text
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
LEFT_OUT = Chip("…", strength=0)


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
    drawing = _fitted(
        scene, Line(scene.say("label.writing"), output), shaded(axis, row, numbered), best, word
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
        summary=scene.say("label.between_sentences").join(
            scene.voice.caption(role, **values) for role in ("idea", wording)
        ),
        drawing=drawing,
        table=lambda: tables.columns(tokens, {scene.say("label.weight"): row}),
    )


def _fitted(scene: StageScene, written: Line, chips: list[Chip], best: int, word: int) -> Drawing:
    """Return the text in the largest type that fits the box; or else as much as fits, around that word."""
    narrow, found = scene.display.narrow, origins.origins(scene.run)
    sizes = (20, 17, 14) if narrow else (30, 24, 20, 16)
    tries = [
        *((size, len(chips)) for size in sizes),
        *((sizes[-1], reach) for reach in (90, 60, 40, 28, 18, 10)),
    ]
    for size, reach in tries:
        kept = [
            chip if n == best or abs(n - word) <= reach or found[n] in ("question", "prompt") else LEFT_OUT
            for n, chip in enumerate(chips)
        ]
        lines = origins.apart(scene.run, scene.voice.lang, scene.say("label.reading"), kept)
        abridged = [
            line._replace(content=[one for one, _ in groupby(line.content) if isinstance(one, Chip)])
            for line in lines
        ]
        drawing = shaded_text(scene.display, [written, *abridged], size)
        if drawing.height <= (380 if narrow else 460):
            break
    return drawing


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
