"""One update in slow motion: one guess, its loss, and the same guess afterwards."""

import math
from typing import NamedTuple

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import DECODER, ENCODER, OUTPUT, number, percent
from explorer.figures.diagrams.nudge import nudge
from explorer.figures.diagrams.sentences import Line
from explorer.inference.lab.plan import START_ID
from explorer.lesson.lab.lab_scene import Bench
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Buttons, Link, Screen

RATE = 0.004  # how far each parameter moves, for each unit of its gradient
MOST_UPDATES = 30
CERTAIN = 0.99


class Update(NamedTuple):
    screen: Screen
    outcome: str | None


def one_update(bench: Bench, text: str) -> Update:
    """The screen on one update towards reversing `text`, which holds only digits."""
    untrained = bench.engine.training(bench.plans[0], 0).snapshots[0]
    checkpoint, tokenizer = untrained.checkpoint, untrained.checkpoint.source
    digits = tokenizer.encode(text, framed=False)
    source, answer = tokenizer.encode(text), [*reversed(digits), *tokenizer.closing]
    position, count = index(bench.view.pick, len(answer), 2), index(bench.view.updates, MOST_UPDATES) + 1
    read, right = (START_ID, *answer[:position]), answer[position]
    guesses = bench.engine.descend(checkpoint, source, read, right, RATE, count)
    before, after = guesses[-2:]

    labels = list(map(tokenizer.spelling, range(tokenizer.size)))
    written = [
        Chip(labels[token], DECODER, link=link(pick=n, updates=None) * bool(n))
        for n, token in enumerate(read)
    ]
    written.append(Chip(labels[right], OUTPUT, 0.2, marked=True))
    written += [
        Chip(labels[token], strength=0.05, link=link(pick=n, updates=None))
        for n, token in enumerate(answer[position + 1 :], position + 2)
    ]
    context = [
        Line(bench.say("update.input"), [Chip(labels[token], ENCODER) for token in source]),
        Line(bench.say("update.answer"), written),
    ]
    words = {side: bench.say(f"update.{side}", n=count) for side in ("before", "after")}
    was, now = before[right], after[right]
    losses = [Line(bench.say("update.loss"), " → ".join(map(_loss, (was, now))))]
    buttons = [Link(bench.say("update.again"), link(updates=count + 1))] * (count < MOST_UPDATES)
    buttons += [Link(bench.say("update.anew"), link(updates=None))] * (count > 1)
    screen = Screen(
        title=bench.say(f"{bench.topic}.title"),
        text=bench.say(f"{bench.topic}.text", parameters=f"{checkpoint.parameter_count:,}"),
        summary=bench.say(
            "update.summary", guess=labels[before.index(max(before))], right=labels[right],
            before=percent(was), after=percent(now),
        ),
        aside=bench.say("update.aside"),
        drawing=nudge(bench.display, [*context, *losses], labels, right, before, after, words),
        table=lambda: tables.columns(labels, {words["before"]: before, words["after"]: after}),
        controls=[Buttons("", buttons)],
    )  # fmt: skip
    first, second = guesses[0][right], guesses[1][right]
    return Update(screen, "certain" if second > CERTAIN else "higher" if second > first else None)


def _loss(probability: float) -> str:
    """From the probability as it is written, so that it holds on a calculator."""
    written = f"{probability:#.3g}"
    return f"−ln {written} = {number(-math.log(float(written)))}"
