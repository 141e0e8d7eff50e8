"""Reading the source: with the output held fixed, one changed word moves the next token's probabilities."""

import numpy as np

from explorer.arrays import largest, softmax
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import DECODER, ENCODER, GREY, percent
from explorer.figures.charts.bars import Series, bars
from explorer.lesson.experiments.common.abridging import GAP
from explorer.lesson.experiments.common.fields import misread, second_text
from explorer.lesson.experiments.common.pictures import legends
from explorer.lesson.experiments.common.record import TWO_STACKS, Experiment, Finding
from explorer.lesson.experiments.common.rewording import replaced, words_overturned
from explorer.lesson.experiments.common.runs import logits_along, typed
from explorer.lesson.navigation.example_picker import SMALL_WORD, worth_of
from explorer.lesson.scene.scene import Scene
from explorer.lesson.wording.guessing import Guesses
from explorer.model import Part

CROSS_ATTENTION = frozenset({Part.CROSS_ATTENTION})
MATTERS = 0.2  # the probability that must pass from one word to another, with the first place
PREFIX_TOKENS = 5


def show(scene: Scene) -> Finding:
    base, own, (other, tried) = scene.run, typed(scene).text, replaced(scene)
    field, _ = second_text(scene, other)
    ids = base.output_ids
    first, second = base.step_logits, logits_along(scene, ids, other)
    cut = logits_along(scene, ids, off=CROSS_ATTENTION)  # the same for any source

    lost = words_overturned(base, second)
    follows = lost.max() >= MATTERS
    moved = abs((softmax(first) - softmax(second))[range(len(ids)), ids])
    # A noun or a verb shows the new word better than a particle that changes with it.
    worth = np.array(worth_of(scene.checkpoint.target, ids)).clip(min=SMALL_WORD)
    step = int((lost * worth * (lost >= MATTERS) if follows else moved).argmax())
    rivals = (token for logits in (second, first) for token in largest(logits[step], 2))
    tokens = list(dict.fromkeys([ids[step], *rivals]))
    labels = list(map(scene.checkpoint.target.spelling, tokens))
    shares = [softmax(logits[step].astype(float))[tokens].tolist() for logits in (first, second, cut)]

    blind_name = scene.say("experiment.source.cut")
    legend, names = [*legends(own, other), blind_name], [f"A: {own}", f"B: {other}", blind_name]
    series = [
        Series(name, values, colour, percent, (0, 1))
        for name, values, colour in zip(legend, shares, (ENCODER, DECODER, GREY), strict=True)
    ]
    read = base.tokens("decoder")[: step + 1]
    prefix = " ".join([GAP] * (len(read) > PREFIX_TOKENS) + read[-PREFIX_TOKENS:])
    case = "follows" if follows else "no_new_word" if moved.max() >= MATTERS else "weak"
    if case == "weak" and not scene.view.experiment.other.strip():
        case = "none_found" if tried else "no_word"
    before, after, blind = (percent(values[0]) for values in shares)
    values = {"best": labels[0], "before": before, "after": after, "cut": blind, "tried": tried}
    axis_title = scene.say("experiment.source.axis", prefix=prefix)
    chart = bars(scene.display, Axis(labels), *series, axis_title=axis_title)
    chart.phone_height = 460  # the legend takes three lines
    screen = scene.screen(
        {},
        chart=chart,
        summary=scene.say(f"experiment.source.{case}", **values),
        aside=misread(scene, field),
        table=lambda: tables.columns(labels, dict(zip(names, shares, strict=True))),
        controls=[field],
    )
    return Finding(screen, "follow" if follows else None)


EXPERIMENT = Experiment(
    name="source",
    order=30,
    show=show,
    guesses=Guesses(("follow", "still", "even"), usual="follow"),
    stages=("cross-attention",),
    shapes=TWO_STACKS,
    compares=CROSS_ATTENTION,
)
