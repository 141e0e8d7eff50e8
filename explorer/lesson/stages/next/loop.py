"""The chosen token joins the decoder's input, and the loop repeats."""

from collections.abc import Iterator

from explorer.arrays import softmax
from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import DECODER, OUTPUT, percent
from explorer.figures.diagrams.generation import generation_loop
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.keys import token_key, token_keys
from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.endings import step_ending
from explorer.lesson.stages.common.formulas import choice_formula


def picture(scene: StageScene) -> Screen:
    run, step = scene.run, scene.place.step
    probabilities = softmax(scene.logits.astype(float))
    share, goes_on = percent(float(probabilities[run.output_ids[step]])), step + 1 < run.steps
    first = run.rows[0]
    read = [
        Chip(label, DECODER, link=tour.to_step(scene, max(0, n - first)), key=token_key("read", n))
        for n, label in enumerate(scene.labels)
    ]
    winner = Chip(run.output_tokens[step], OUTPUT, 1, below=share, key=token_key("written", step))
    words = scene.voice.words("diagram.loop")
    so_far = scene.or_nothing(run.text_after(step))
    best = int(probabilities.argmax())
    is_banned = best in scene.checkpoint.generation.banned_ids
    exception = "dictated" if run.is_dictated(step) else "banned" if is_banned else ""
    columns: dict[str, tables.Column] = {
        scene.say("diagram.shift.read"): scene.labels[first:],
        scene.say("diagram.shift.predicted"): run.output_tokens[: step + 1],
    }
    return scene.screen(
        {},
        summary=scene.voice.caption(step_ending(scene), share=share, so_far=so_far),
        note=scene.voice.caption(exception, best=scene.checkpoint.target.spelling(best)) if exception else "",
        drawing=generation_loop(
            scene.display, read, winner, token_key("read", scene.place.row + 1) if goes_on else None, words
        ),
        table=lambda: tables.columns(
            range(1, step + 2),
            columns | {scene.say("label.probability"): run.output_probabilities[: step + 1]},
        ),
    )


def motion(scene: StageScene) -> Iterator[Move]:
    winner = token_key("written", scene.place.step)
    for key in (winner, *token_keys("read", scene.place.row + 1)):
        yield Move(key, "arrives", [key], 0)
    yield Move(token_key("read", scene.place.row + 1), "loops", [winner], 1)


SCREEN = ScreenSpec(
    part="main",
    belongs=lambda _, stage: stage.kind == "next",
    place=places.at_choice,
    picture=picture,
    formula=choice_formula,
    motion=motion,
    strip=carried.through_output,
    pickers=pickers.following(),
    switches=switches.none,
    prerendered=frozenset({"step"}),
    shows_flow=False,
)
