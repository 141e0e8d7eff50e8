"""The future mask."""

from explorer.figures.bars import Series, bars
from explorer.figures.chart import Axis
from explorer.figures.style import DECODER, ENCODER, number, window
from explorer.lesson.changes import Kind
from explorer.lesson.experiments.bench.pictures import comparison, output_line
from explorer.lesson.experiments.bench.record import MODEL_CHANGES, Experiment, Guesses
from explorer.lesson.experiments.bench.rewording import similar_words
from explorer.lesson.experiments.bench.runs import rerun
from explorer.lesson.links import link
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Field, Link, Screen
from explorer.lesson.view import index
from explorer.model import Part


def show(scene: Scene) -> Screen:
    base = rerun(scene, target=scene.run.settings.target)
    tokenizer, ids = scene.checkpoint.target, base.output_ids
    last = max((n for n, label in enumerate(base.output_tokens[:-1]) if label.isalnum()), default=0)
    choices = similar_words(base, tokenizer, ids[last], decoder=True)
    chosen = index(scene.view.pick, len(choices))
    targets = [
        (*ids[:last], word, *ids[last + 1 :]) + (ids[-1:] if len(ids) == 1 else ())
        for word in (ids[last], choices[chosen])
    ]

    moved = {}
    for name, off in (("on", frozenset()), ("off", frozenset({Part.FUTURE_MASK}))):
        before, after = (rerun(scene, target=target, off=off) for target in targets)
        moved[name] = (before.trace.logits - after.trace.logits).abs().amax(-1).tolist()
    shown = window(len(targets[0]), last, 8)
    rows = Axis(
        [f"{n + 1} {label}" for n, label in enumerate(after.decoder_tokens)],
        scene.say("experiment.mask.rows"),
    ).within(shown)
    series = [
        Series(
            scene.say(f"experiment.mask.{name}"),
            moved[name][shown.start : shown.stop],
            colour,
            lambda value: number(value, 3) if value else "0",
        )
        for name, colour in (("on", ENCODER), ("off", DECODER))
    ]
    options = [
        Link(tokenizer.spelling(word), link(pick=n + 1), n == chosen) for n, word in enumerate(choices)
    ]
    values = {name: f"{max(moves[: last + 1]):.3g}" for name, moves in moved.items()} | {"edited": last + 2}
    return scene.screen(
        values,
        chart=bars(scene.display, rows, *series, axis_title=scene.say("experiment.mask.axis")),
        drawing=comparison(
            scene,
            output_line(
                scene, scene.say("experiment.mask.edit", word=base.output_tokens[last]), after, before
            ),
            size=18,
        ),
        controls=[
            Buttons(scene.say("experiment.mask.replacement"), options),
            Field(scene.say("ui.target"), "target", scene.view.target or base.text),
        ],
    )


EXPERIMENT = Experiment(
    name="mask",
    order=20,
    show=show,
    guesses=Guesses(("always", "unmasked", "never"), usual="unmasked"),
    stages=("masked-attention",),
    honours=MODEL_CHANGES | {Kind.TARGET},
    compares=frozenset({Part.FUTURE_MASK}),
)
