"""Experiments that change the input: its order, its future, or one word."""

from explorer.figures.bars import Series, bars
from explorer.figures.chart import Axis
from explorer.figures.style import DECODER, ENCODER, GREY, number, percent, window
from explorer.lesson.experiments.bench import (
    comparison,
    other_field,
    output_line,
    rerun,
    shortened,
    walk_link,
)
from explorer.lesson.experiments.rewording import replaced, similar_words, swapped
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Buttons, Field, Link, Screen
from explorer.lesson.view import index, link
from explorer.model import Part


def order(scene: Scene) -> Screen:
    other = scene.view.other.strip() or swapped(scene)
    off = frozenset({Part.ENCODER_POSITIONS})
    first, second = rerun(scene), rerun(scene, other)
    blind_first, blind_second = rerun(scene, off=off), rerun(scene, other, off=off)
    shown = [
        output_line(
            scene,
            scene.say(f"experiment.order.{label}", text=shortened(run.source_text)),
            run,
            original,
            walk_link(scene, run),
        )
        for label, run, original in (
            ("on", first, None),
            ("on", second, first),
            ("off", blind_first, None),
            ("off", blind_second, blind_first),
        )
    ]
    ids = [run.trace.source_ids.tolist() for run in (first, second)]
    outcome = "permuted" if sorted(ids[0]) == sorted(ids[1]) else "not_permuted"
    if ids[0] == ids[1]:
        outcome = "same_input"
    gap = (blind_first.trace.logits[0] - blind_second.trace.logits[0]).abs().max()
    summary = scene.say(f"experiment.order.{outcome}", gap=number(float(gap), 3))
    return scene.screen(
        {}, drawing=comparison(scene, *shown), summary=summary, controls=[other_field(scene, other)]
    )


def mask(scene: Scene) -> Screen:
    base = rerun(scene, target=scene.run.settings.target)
    tokenizer, ids = scene.checkpoint.target, base.output_ids
    last = max((n for n, label in enumerate(base.output_tokens[:-1]) if label.isalnum()), default=0)
    choices = similar_words(base, tokenizer, ids[last], decoder=True)
    chosen = index(scene.view.unit, len(choices))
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
        Link(tokenizer.spelling(word), link(unit=n + 1), n == chosen) for n, word in enumerate(choices)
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


def source(scene: Scene) -> Screen:
    base, other = rerun(scene), scene.view.other.strip() or replaced(scene)
    texts = base.source_text, other
    held = {
        name: [rerun(scene, text, target=base.output_ids, off=off).trace.logits.softmax(-1) for text in texts]
        for name, off in (("reads", frozenset()), ("cut", frozenset({Part.CROSS_ATTENTION})))
    }
    change = (held["reads"][0] - held["reads"][1]).abs().sum(-1) / 2
    step = int(change.argmax())
    candidates = list(
        dict.fromkeys(token for shares in held["reads"] for token in shares[step].topk(2).indices.tolist())
    )
    named = [
        (shortened(texts[0]), held["reads"][0], ENCODER),
        (shortened(texts[1]), held["reads"][1], DECODER),
        (scene.say("experiment.source.cut"), held["cut"][0], GREY),
    ]
    series = [
        Series(name, shares[step, candidates].tolist(), colour, percent, (0, 1))
        for name, shares, colour in named
    ]
    prefix = " ".join(base.decoder_tokens[: step + 1][-6:])
    rows = Axis(list(map(scene.checkpoint.target.spelling, candidates)))
    chart = bars(scene.display, rows, *series, axis_title=scene.say("experiment.source.axis", prefix=prefix))
    values = {
        "moved": percent(float(change[step])),
        "cut": percent(float((held["cut"][0] - held["cut"][1])[step].abs().sum() / 2)),
    }
    return scene.screen(values, chart=chart, controls=[other_field(scene, other)])
