"""The future mask: a later token of the target reaches earlier predictions only without it."""

from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import DECODER, ENCODER, number
from explorer.figures.charts.bars import Series, bars
from explorer.lesson.experiments.common.fields import target_field
from explorer.lesson.experiments.common.pictures import output_row
from explorer.lesson.experiments.common.record import MODEL_CHANGES, WRITERS, Experiment, Finding
from explorer.lesson.experiments.common.runs import rerun
from explorer.lesson.experiments.common.words import similar_tokens
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.changes import Kind
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Buttons, Link
from explorer.lesson.wording.guessing import Guesses
from explorer.model import Part

MASK = frozenset({Part.FUTURE_MASK})
ROWS_BEFORE, ROWS_AFTER = 5, 2  # around the row that reads the new word
REPLACEMENTS = 4


def show(scene: Scene) -> Finding:
    field, base, tokenizer = target_field(scene), scene.run, scene.checkpoint.target
    ids = base.output_ids if base.steps > 1 else base.output_ids * 2  # an output's last token is never read
    last = max((n for n, label in enumerate(base.output_tokens[:-1]) if label.isalnum()), default=0)
    choices = similar_tokens(scene.parameters.embeddings("decoder"), tokenizer, (ids[last],), REPLACEMENTS)
    chosen = index(scene.view.pick, len(choices))
    edited, read_at = (*ids[:last], choices[chosen], *ids[last + 1 :]), last + 1

    moved = {}
    for state, off in (("on", frozenset[Part]()), ("off", MASK)):
        before, after = (rerun(scene, off=off, target=target) for target in (ids, edited))
        moved[state] = abs(before.step_logits - after.step_logits).max(-1).tolist()
    shown = range(max(0, read_at - ROWS_BEFORE), min(len(ids), read_at + 1 + ROWS_AFTER))
    drawn = {state: max(moves[shown.start : read_at]) for state, moves in moved.items()}
    hidden = {state: _written(max(moves[: shown.start], default=0)) for state, moves in moved.items()}

    labels = [
        f"{n} {label}" for n, label in enumerate(after.tokens("decoder")[after.rows[0] :][: after.steps], 1)
    ]
    names = {state: scene.say(f"experiment.mask.{state}") for state in moved}
    chart = bars(
        scene.display,
        Axis(labels, scene.say("experiment.mask.rows")).within(shown),
        Series(names["on"], moved["on"][shown.start : shown.stop], ENCODER, _written),
        Series(names["off"], moved["off"][shown.start : shown.stop], DECODER, _written),
        axis_title=scene.say("experiment.mask.axis"),
    )
    options = [Link(tokenizer.spelling(one), link(pick=n + 1), n == chosen) for n, one in enumerate(choices)]
    caption = scene.say("experiment.mask.edit", word=base.output_tokens[last])
    screen = scene.screen(
        {"edited": read_at + 1, "on": _written(drawn["on"]), "off": _written(drawn["off"])},
        chart=chart,
        drawing=output_row(scene, caption, after, before),
        aside=scene.say("experiment.mask.hidden", count=shown.start, **hidden) if shown.start else "",
        table=lambda: tables.columns(labels, {names[state]: moves for state, moves in moved.items()}),
        controls=[Buttons(scene.say("experiment.mask.replacement"), options), field],
    )
    return Finding(screen, "always" if drawn["on"] else "unmasked" if drawn["off"] else "never")


def _written(change: float) -> str:
    """Return a change as it is printed. Only exactly 0 is written as 0."""
    return number(change, 3) if change >= 0.001 else f"{change:.1g}"


EXPERIMENT = Experiment(
    name="mask",
    order=20,
    show=show,
    shapes=WRITERS,
    guesses=Guesses(("always", "unmasked", "never"), usual="unmasked"),
    stages=("masked-attention",),
    honours=MODEL_CHANGES | {Kind.TARGET},
    compares=MASK,
)
