"""What each stack hands on: the encoder's vectors, then logits, probabilities and the next token."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from explorer.analysis.measures import entropy, similarity
from explorer.arrays import Vector, largest, softmax
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import DECODER, OUTPUT, digits_to_tell_apart, number, percent, window
from explorer.figures.charts.bars import Series, bars
from explorer.figures.charts.heatmaps import Scale
from explorer.figures.charts.multiples import enlarged_and_small
from explorer.figures.diagrams.generation import generation_loop
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.links import links
from explorer.lesson.navigation.view import index
from explorer.lesson.scene import changes, doubt
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import worked
from explorer.lesson.stages.memory.sense_words import states

CANDIDATES = 8
MOST_FRAGMENTED, MOST_FRAGMENTS = 3, 8
FIRST_BYTE = re.compile(r"(\S+) 1/\d$")  # in a label such as "卍 1/3"
RECALLED = 14  # characters of the output before its least sure step


def memory(scene: StageScene) -> Screen:
    shown, whole = window(len(scene.labels), scene.place.token), similarity(states(scene.stack))
    matrices = whole[:, shown.start : shown.stop, shown.start : shown.stop]
    layers = scene.numbered("layer", scene.place.layers)
    copies = Axis(
        [scene.say("label.before_layers"), *layers.labels],
        links=["", *layers.links],
        marked=scene.place.layer + 1,
    )
    rows = scene.token_axis().within(shown)
    scale = Scale(scene.colour, scene.say("label.similarity"), signed=True)
    chart = enlarged_and_small(
        scene.display, matrices, copies, rows, rows._replace(links=(), marked=None), scale
    )
    others = ~np.eye(len(shown), dtype=bool)
    before, after = (number(float(matrices[n][others].mean())) for n in (0, scene.place.layer + 1))
    return scene.screen(
        {"before": before, "after": after},
        chart=chart,
        table=lambda: tables.matrix(whole[scene.place.layer + 1], scene.labels, scene.labels),
    )


def linear(scene: StageScene) -> Screen:
    ids, rows, arithmetic = _candidates(scene)
    logits = scene.logits
    highest, low = logits[ids].tolist(), float(logits.min())
    # Measured from zero, a negative winner would get the shortest bar.
    base = low if highest[-1] < 0 else 0
    written = partial(number, digits=digits_to_tell_apart(highest[:2]))
    series = Series(scene.say("label.logit"), highest, OUTPUT, written, base=base)
    title = scene.say(
        "label.logits_from_lowest" if base else "label.top_logits", count=len(ids), low=number(low)
    )
    return scene.screen(
        {"best": rows.labels[0], "high": written(highest[0]), "low": number(low)},
        chart=bars(scene.display, rows, series, axis_title=title),
        table=lambda: _vocabulary(scene, series.name, logits),
        worked=arithmetic,
    )


def softmax_screen(scene: StageScene) -> Screen:
    ids, rows, arithmetic = _candidates(scene)
    probabilities = softmax(scene.logits.astype(float))
    shares = probabilities[ids].tolist()
    rows = rows._replace(labels=[*rows.labels, scene.say("label.all_others")], links=[*rows.links, ""])
    series = Series(
        scene.say("label.probability"), [*shares, max(0, 1 - sum(shares))], OUTPUT, percent, (0, 1)
    )
    values = {
        "best": rows.labels[0],
        "share": percent(shares[0]),
        "end": percent(float(probabilities[scene.checkpoint.generation.end_id])),
        "bits": number(float(entropy(probabilities))),
    }
    screen = scene.screen(
        values,
        chart=bars(scene.display, rows, series, axis_title=scene.say("label.probability_total")),
        table=lambda: _vocabulary(scene, series.name, probabilities),
        worked=arithmetic,
    )
    is_least_sure = doubt.unsure_step(scene.run) == scene.place.step and not changes.mark(scene.run, "en")
    return _about_doubt(scene, screen) if is_least_sure else screen


def next_token(scene: StageScene) -> Screen:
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


def step_ending(scene: StageScene) -> str:
    """What follows this step's choice, as the language files name it."""
    run = scene.run
    if scene.place.step + 1 < run.steps or run.last_side == "encoder":
        return "goes_on"
    if run.reached_limit:
        return "limit"
    if not scene.checkpoint.generation.ends(run.output_ids[-1]):
        return "given"  # a typed continuation has no end token
    return "ends" if run.steps > 1 else "ends_at_once"


def _about_doubt(scene: StageScene, screen: Screen) -> Screen:
    """For one who asked why, the doubt is the screen's subject. In the tour it is a note."""
    run, step, joined = scene.run, scene.place.step, scene.say("label.between_sentences").join
    words = [_spelled_out(scene, word) for word in doubt.fragmented_words(run)[:MOST_FRAGMENTED]]
    reasons = [scene.say("doubt.least_sure")]
    reasons += (
        [scene.say("doubt.fragments", words=scene.say("doubt.between_words").join(words))] if words else []
    )
    if not scene.view.tour.why:
        return replace(screen, note=joined([*reasons, screen.note]))
    before = run.text_after(step - 1) if step and run.last_side == "decoder" else ""
    title = scene.say("doubt.after", before="…" * (len(before) > RECALLED) + before[-RECALLED:])
    return replace(
        screen,
        title=title if before else scene.say("doubt.here"),
        text=joined(reasons),
        aside=scene.say("doubt.shading"),
    )


def _spelled_out(scene: StageScene, labels: list[str]) -> str:
    letters = [first[1] for label in labels if (first := FIRST_BYTE.search(label))]
    if letters:
        word = "".join(letters[:MOST_FRAGMENTS]) + "…" * (len(letters) > MOST_FRAGMENTS)
        return scene.say("doubt.in_bytes", word=word, count=len(labels))
    pieces = "·".join(labels[:MOST_FRAGMENTS]) + "…" * (len(labels) > MOST_FRAGMENTS)
    return scene.say("doubt.in_pieces", pieces=pieces)


def _vocabulary(scene: StageScene, name: str, values: Vector) -> tables.Table:
    """Every entry, the highest first."""
    ids = largest(values, len(values))
    return tables.columns(list(map(scene.checkpoint.target.spelling, ids)), {name: values[ids]})


def _candidates(scene: StageScene) -> tuple[list[int], Axis, Worked]:
    logits = scene.logits
    ids = largest(logits, CANDIDATES)
    rank = index(scene.view.tour.unit, len(ids))
    rows = Axis(
        list(map(scene.checkpoint.target.spelling, ids)),
        links=links("unit", len(ids)),
        marked=rank,
    )
    return ids, rows, worked.logit(scene, ids[rank], rank, len(ids))
