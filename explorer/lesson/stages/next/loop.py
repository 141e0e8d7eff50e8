"""The chosen token joins the decoder's input, and the loop repeats."""

from collections.abc import Iterator

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import DECODER, OUTPUT, percent
from explorer.figures.diagrams.generation import Round, generation_loop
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
    first = run.rows[0]
    so_far = scene.or_nothing(run.text_after(step))
    best = int(scene.logits.argmax())
    is_banned = best in scene.checkpoint.generation.banned_ids
    exception = "dictated" if run.is_dictated(step) else "banned" if is_banned else ""
    columns: dict[str, tables.Column] = {
        scene.say("diagram.shift.read"): scene.labels[first:],
        scene.say("diagram.shift.predicted"): run.output_tokens[: step + 1],
    }
    return scene.screen(
        {},
        summary=scene.voice.caption(step_ending(scene), so_far=so_far),
        note=scene.voice.caption(exception, best=scene.checkpoint.target.spelling(best)) if exception else "",
        drawing=generation_loop(
            scene.display, [_round(scene, n) for n in _shown_steps(scene)], scene.voice.words("diagram.loop")
        ),
        table=lambda: tables.columns(
            range(1, step + 2),
            columns | {scene.say("label.probability"): run.output_probabilities[: step + 1]},
        ),
    )


def _shown_steps(scene: StageScene) -> list[int]:
    """Return the steps around this one, with the next, which reads its token, and the last."""
    steps, step = scene.run.steps, scene.place.step
    rows = 7 if scene.display.narrow else 8
    if steps <= rows:
        return list(range(steps))
    start = min(step - step % (rows - 2), steps - rows)
    return [*range(start, start + rows - 1), steps - 1]


def _round(scene: StageScene, step: int) -> Round:
    """Return one step's row. Only the present step's marks have keys, since a key names one mark."""
    run, now, row = scene.run, scene.place.step, scene.run.rows[step]
    go = tour.to_step(scene, step)
    *earlier, newest = run.tokens("decoder")[: row + 1]
    read = [
        Chip(label, DECODER, link=go, key=token_key("read", n) * (step == now))
        for n, label in enumerate(earlier)
    ]
    key = token_key("read", row) * (step in (now, now + 1))
    read.append(Chip(newest, OUTPUT if step else DECODER, 0.25 if step else 0.14, link=go, key=key))
    share, is_now = percent(float(run.output_probabilities[step])), step == now
    strength, key = 1 if is_now else 0.25, token_key("written", step)
    return Round(
        step, read, Chip(run.output_tokens[step], OUTPUT, strength, is_now, below=share, link=go, key=key)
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
