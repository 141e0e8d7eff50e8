"""Scores become probabilities."""

import re
from dataclasses import replace

from explorer.analysis.measures import entropy
from explorer.arrays import softmax
from explorer.figures.base.style import OUTPUT, number, percent
from explorer.figures.charts.bars import Series, bars
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene import changes, doubt
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import candidates, carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import clauses, shape

MOST_FRAGMENTED, MOST_FRAGMENTS = 3, 8
FIRST_BYTE = re.compile(r"(\S+) 1/\d$")  # in a label such as "卍 1/3"
RECALLED = 14  # characters of the output before its least sure step


def picture(scene: StageScene) -> Screen:
    ids, rows, written_out = candidates.highest(scene)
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
        table=lambda: candidates.vocabulary(scene, series.name, probabilities),
        worked=written_out,
        keys=candidates.bar_keys(scene),
    )
    is_least_sure = doubt.unsure_step(scene.run) == scene.place.step and not changes.mark(scene.run, "en")
    return _about_doubt(scene, screen) if is_least_sure else screen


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


def formula(scene: StageScene) -> str:
    share = r"P_i = \frac{\text{exp}(\text{logit}_i)}{\text{Σ}_j \, \text{exp}(\text{logit}_j)}"
    return clauses(share, shape(scene.config.target_vocab))


SCREEN = ScreenSpec(
    part="main",
    belongs=lambda _, stage: stage.kind == "softmax",
    place=places.at_choice,
    picture=picture,
    formula=formula,
    motion=candidates.bars_arrive,
    strip=carried.through_output,
    pickers=pickers.following(),
    switches=switches.none,
    prerendered=frozenset(),
    shows_flow=False,
)
