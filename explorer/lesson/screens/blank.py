"""Where an encoder alone ends: each blank gets its most probable token."""

from explorer.figures import sentences, tables
from explorer.figures.drawing import Chip
from explorer.figures.sentences import Line
from explorer.figures.style import GREY, OUTPUT, percent, window
from explorer.lesson import blanks
from explorer.lesson.keys import token_key
from explorer.lesson.screen import Screen
from explorer.lesson.stage_scene import StageScene
from explorer.running.filling import Filling

CANDIDATES = 5
SHOWN_BLANKS = 2


def filled_in(scene: StageScene) -> Screen:
    run, step, spelling = scene.run, scene.place.step, scene.checkpoint.target.spelling
    assert isinstance(run, Filling)
    sentence = [
        Chip(piece.text, GREY, link=piece.link)
        if piece.step is None
        else Chip(piece.text, OUTPUT, 1, link=piece.link, key=token_key("written", piece.step))
        for piece in blanks.pieces(run, scene.view)
    ]
    best = run.step_logits.double().softmax(-1).topk(min(CANDIDATES, scene.config.target_vocab))
    names = [scene.say("label.step_n", n=n + 1) for n in range(run.steps)]
    labels = [list(map(spelling, ids)) for ids in best.indices.tolist()]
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
                for label, token, share in zip(
                    labels[n], best.indices[n], best.values[n].tolist(), strict=True
                )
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
                name: tables.columns(labels[n], {scene.say("label.probability"): best.values[n]})
                for n, name in enumerate(names)
            }
        ),
    )
