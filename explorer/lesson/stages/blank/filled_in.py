"""Each blank gets its most probable token."""

from explorer.arrays import largest, softmax
from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import GREY, OUTPUT, percent, window
from explorer.figures.diagrams import sentences
from explorer.figures.diagrams.sentences import Line
from explorer.inference.filling import Filling
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene import blanks
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import choice_formula
from explorer.lesson.stages.common.motion import still

CANDIDATES = 5
SHOWN_BLANKS = 2


def picture(scene: StageScene) -> Screen:
    run, step, spelling = scene.run, scene.place.step, scene.checkpoint.target.spelling
    assert isinstance(run, Filling)
    sentence = [
        Chip(piece.text, GREY, link=piece.link)
        if piece.step is None
        else Chip(piece.text, OUTPUT, 1, link=piece.link, key=token_key("written", piece.step))
        for piece in blanks.pieces(run, scene.view)
    ]
    shares = softmax(run.step_logits.astype(float))
    best = [largest(row, CANDIDATES) for row in shares]
    names = [scene.say("label.step_n", n=n + 1) for n in range(run.steps)]
    labels = [list(map(spelling, ids)) for ids in best]
    hidden = blanks.hidden_words(run, scene.view)
    candidates = [
        Line(
            scene.say(
                "label.candidates_hid" if hidden[n] else "label.candidates", blank=names[n], word=hidden[n]
            ),
            [
                Chip(
                    label, OUTPUT, 0.08 + 0.6 * share, marked=token == run.output_ids[n], below=percent(share)
                )
                for label, token, share in zip(labels[n], best[n], shares[n, best[n]].tolist(), strict=True)
            ],
        )
        for n in window(run.steps, step, SHOWN_BLANKS)
    ]
    size = 18 if scene.display.narrow or len(sentence) > 12 else 26
    return scene.screen(
        {"share": percent(float(run.output_probabilities[step])), "output": run.text},
        drawing=sentences.lines(
            scene.display, Line(scene.say("ui.output"), sentence), *candidates, size=size
        ),
        table=lambda: tables.stacked(
            {
                name: tables.columns(labels[n], {scene.say("label.probability"): shares[n, best[n]]})
                for n, name in enumerate(names)
            }
        ),
    )


SCREEN = ScreenSpec(
    part="main",
    belongs=lambda _, stage: stage.kind == "blank",
    place=places.at_choice,
    picture=picture,
    formula=choice_formula,
    motion=still,
    strip=carried.through_output,
    pickers=pickers.following(),
    switches=switches.none,
    prerendered=frozenset({"step"}),
    shows_flow=False,
)
