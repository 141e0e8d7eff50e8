"""How one query's scores become weights, and how the weights mix the values."""

from collections.abc import Iterator

import numpy as np

from explorer.arrays import Array, largest
from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.diagrams.attention import Match, Strip, scores_to_sum
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.keys import tensor_key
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
    total = Strip(attention.head_outputs[head, query], _sum_key(selection))
    rows = {name: matrix[head, query, : len(labels)] for name, matrix in _steps(scene).items()}
    return scene.screen(
        selection.facts,
        summary=selection.told_apart(
            scene.voice.caption("discarded" if selection.is_discarded else "summary", **selection.facts)
        ),
        drawing=scores_to_sum(scene.display, _matches(selection), total, words, scene.colour),
        table=lambda: tables.columns(labels, rows),
        worked=selection.worked(),
    )


def _matches(selection: Selection) -> list[Match]:
    """Return the best keys and the chosen one, in the text's order, and then all the others as one."""
    scene, attention, keys = selection.scene, selection.attention, selection.all_keys
    scores, weights = (
        one[scene.place.head, selection.query] for one in (attention.masked_scores, attention.weights)
    )
    parts = weights[:, None] * attention.values[scene.place.head]
    seen = int(np.isfinite(scores).sum())  # any hidden keys come last
    best = [selection.key, selection.strongest, *largest(scores, min(seen, MOST_KEYS + 1))]
    shown = sorted(list(dict.fromkeys(best))[: MOST_KEYS + (seen == MOST_KEYS + 1)])
    matches = [
        Match(
            Chip(
                keys.labels[n],
                keys.colour_of(n),
                marked=n == selection.key,
                link=keys.links[n],
                key=keys.keys[n],
            ),
            float(scores[n]),
            float(weights[n]),
            Strip(parts[n], f"part/{row}"),
        )
        for row, n in enumerate(shown)
    ]
    if others := [n for n in range(seen) if n not in shown]:
        chip = Chip(scene.say("label.other_keys", count=len(others)), strength=0)
        matches.append(
            Match(chip, None, float(weights[others].sum()), Strip(parts[others].sum(0), "part/others"))
        )
    return matches


def _score_made(scene: StageScene) -> str:
    scaled, biased = scene.attention.divisor != 1, scene.attention.position_bias is not None
    return "q · k" + f" ÷ √{scene.config.d_head}" * scaled + " + B" * biased


def _sum_key(selection: Selection) -> str:
    return tensor_key(f"{selection.scene.path}.head_outputs", selection.scene.place.head, selection.query)


def _steps(scene: StageScene) -> dict[str, Array]:
    """Return the table's columns, by their titles."""
    attention = scene.attention
    steps = {"① q · k": attention.products}
    if attention.divisor != 1 or attention.position_bias is not None:
        steps[f"② ÷ √{scene.config.d_head}" if attention.divisor != 1 else "② + B"] = attention.masked_scores
    steps[f"{'①②③'[len(steps)]} softmax"] = attention.weights
    return steps


def motion(scene: StageScene) -> Iterator[Move]:
    selection = Selection.of(scene)
    matches = _matches(selection)
    for n in range(len(matches)):
        yield Move(f"weight/{n}", "becomes", [f"score/{n}"], 0)
    yield Move(_sum_key(selection), "merges", [one.part.key for one in matches], 1, shares=[1] * len(matches))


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
