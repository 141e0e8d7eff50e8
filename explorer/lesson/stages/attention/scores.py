"""How one query's scores become weights, and how the weights mix the values."""

from collections.abc import Iterator

import numpy as np

from explorer.arrays import Array, largest
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.charts.mixing import Match, scores_to_sum
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried, pickers, places, switches

MOST_KEYS = 5  # the others share one row


def picture(scene: StageScene) -> Screen:
    selection, head = Selection.of(scene), scene.place.head
    attention, query, labels = selection.attention, selection.query, selection.all_keys.labels
    words = scene.voice.words("diagram.scores", **selection.facts) | {"score_how": _score_made(scene)}
    total = attention.head_outputs[head, query]
    rows = {name: matrix[head, query, : len(labels)] for name, matrix in _steps(scene).items()}
    return scene.screen(
        selection.facts,
        summary=selection.told_apart(
            scene.voice.caption("discarded" if selection.is_discarded else "summary", **selection.facts)
        ),
        chart=scores_to_sum(scene.display, *_matches(selection), total, words, scene.colour),
        table=lambda: tables.columns(labels, rows),
        worked=selection.worked(),
    )


def _matches(selection: Selection) -> tuple[Axis, list[Match]]:
    """Return the best keys and the chosen one, in the text's order, and then all the others as one."""
    scene, attention, keys = selection.scene, selection.attention, selection.all_keys
    scores, weights = (
        one[scene.place.head, selection.query] for one in (attention.masked_scores, attention.weights)
    )
    parts = weights[:, None] * attention.values[scene.place.head]
    seen = int(np.isfinite(scores).sum())  # any hidden keys come last
    best = [selection.key, selection.strongest, *largest(scores, min(seen, MOST_KEYS + 1))]
    shown = sorted(list(dict.fromkeys(best))[: MOST_KEYS + (seen == MOST_KEYS + 1)])
    axis = keys._replace(marked=selection.key).only(shown)
    matches = [Match(float(scores[n]), float(weights[n]), parts[n]) for n in shown]
    if others := [n for n in range(seen) if n not in shown]:
        label = scene.say("label.other_keys", count=len(others))
        axis = Axis([*axis.labels, label], links=[*axis.links, ""], marked=axis.marked)
        matches.append(Match(None, float(weights[others].sum()), parts[others].sum(0)))
    return axis, matches


def _score_made(scene: StageScene) -> str:
    scaled, biased = scene.attention.divisor != 1, scene.attention.position_bias is not None
    return "q · k" + f" ÷ √{scene.config.d_head}" * scaled + " + B" * biased


def _steps(scene: StageScene) -> dict[str, Array]:
    """Return the table's columns, by their titles."""
    attention = scene.attention
    steps = {"① q · k": attention.products}
    if attention.divisor != 1 or attention.position_bias is not None:
        steps[f"② ÷ √{scene.config.d_head}" if attention.divisor != 1 else "② + B"] = attention.masked_scores
    steps[f"{'①②③'[len(steps)]} softmax"] = attention.weights
    return steps


def motion(scene: StageScene) -> Iterator[Move]:
    rows = range(len(_matches(Selection.of(scene))[1]))
    for n in rows:
        yield Move(f"panel/1/row/{n}", "becomes", [f"panel/0/row/{n}"], 0)
    yield Move("panel/3", "merges", [f"panel/2/row/{n}" for n in rows], 1, shares=[1] * len(rows))


SCREEN = ScreenSpec(
    part="scores",
    belongs=lambda _, stage: stage.kind == "attention",
    place=places.on_example,
    picture=picture,
    formula=attention_formula,
    motion=motion,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
