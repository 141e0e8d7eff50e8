"""What moves when a screen appears. `page/static/scripts/pictures/motion.js` does the moving.

A mark is a drawing's keyed group, or a part of a chart: `panel/0`, `panel/0/row/3` or `panel/0/label/3`.
A move whose mark or origins are not on screen is left out.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from explorer.arrays import largest
from explorer.lesson.navigation.stages import Kind, PartName
from explorer.lesson.scene.keys import TYPED_TEXT, tensor_key, token_key, token_keys
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried

MOST_MERGED = 8  # no drawing shows more values than these

How = Literal[
    "arrives",  # from the first of its origins that the screen before showed
    "becomes",  # a copy of its origin travels there, and turns into it
    "loops",  # the same, first across and then down
    "merges",  # copies of all its origins pile up there, each fading to its share
    "splits",  # out of its place in the origin's text
    "falls",  # its empty cells fall on a copy of its origin
    "waits",  # unseen, while its origins arrive from the screen before
]


@dataclass(frozen=True)
class Move:
    mark: str
    how: How
    origins: list[str]
    beat: int | None = None  # the beats share the time equally; a move with none takes all of it
    shares: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Motion:
    run: int  # keys mean the same only within one run
    moment: str  # nothing moves until this, or the run, changes
    keys: dict[str, str]  # for a chart's parts, which cannot carry their own
    moves: list[Move]


def motion(scene: StageScene, screen: Screen) -> Motion:
    script = SCRIPTS.get((scene.stage.kind, scene.part))
    return Motion(
        run=zlib.crc32(repr((scene.run.source_tokens, scene.run.output_tokens)).encode()),
        moment=f"{scene.stage.name} {scene.part} {scene.place.step}",
        keys=_candidates(scene, screen) if script is _logits_become_probabilities else {},
        moves=[*_vector_is_carried(scene), *(script(scene, screen) if script else ())],
    )


def _vector_is_carried(scene: StageScene) -> Iterator[Move]:
    """Where layers are skipped, what comes in takes over from the nearest vector before it."""
    if not (leg := carried.leg(scene)):
        return
    stream, incoming = carried.stream_keys(scene), leg.before.key
    if scene.stage.kind != "linear":
        stream = stream[: stream.index(incoming)] if incoming in stream else []
    yield Move(incoming, "arrives", [incoming, *reversed(stream)])
    for load in filter(None, (leg.after, *(step.added for step in leg.steps))):
        yield Move(load.key, "arrives", [load.key])


def _text_splits(scene: StageScene, _: Screen) -> Iterator[Move]:
    for key in token_keys(scene.token_row, len(scene.labels)):
        yield Move(key, "splits", [TYPED_TEXT])


def _rows_are_picked_and_added(scene: StageScene, screen: Screen) -> Iterator[Move]:
    for n, (position, row) in enumerate(carried.table_rows(scene).items()):
        yield Move(row, "arrives", [token_key(scene.token_row, position)], 0)
        yield Move(f"panel/0/row/{n}", "becomes", [row], 1)
    if terms := [f"panel/{n}" for n in range(_panels(screen) - 1)]:
        yield Move(f"panel/{len(terms)}", "merges", terms, 2, shares=[1] * len(terms))


def _bars_pass_along(_: StageScene, screen: Screen) -> Iterator[Move]:
    for panel in range(1, _panels(screen)):
        for n in range(_rows(screen)):
            yield Move(f"panel/{panel}/row/{n}", "becomes", [f"panel/{panel - 1}/row/{n}"], panel)


def _values_merge(scene: StageScene, _: Screen) -> Iterator[Move]:
    head, query = scene.place.head, Selection.of(scene).query
    weights = scene.attention.weights[head, query]
    heaviest = largest(weights, MOST_MERGED)
    values = [tensor_key(f"{scene.path}.values", head, n) for n in heaviest]
    total = tensor_key(f"{scene.path}.head_outputs", head, query)
    yield Move(total, "merges", values, 0, shares=np.nan_to_num(weights[heaviest]).tolist())
    yield Move(f"{total}/joined", "becomes", [total], 1)


def _correction_is_added(_scene: StageScene, _screen: Screen) -> Iterator[Move]:
    yield Move("panel/3", "merges", ["panel/1", "panel/2"], shares=[1, 1])


def _mask_falls(_scene: StageScene, _screen: Screen) -> Iterator[Move]:
    yield Move("panel/1", "falls", ["panel/0"], 0)
    yield Move("panel/2", "becomes", ["panel/1"], 1)


def _panels_pass_along(_: StageScene, screen: Screen) -> Iterator[Move]:
    for panel in range(1, _panels(screen)):
        yield Move(f"panel/{panel}", "becomes", [f"panel/{panel - 1}"], panel)


def _logits_become_probabilities(scene: StageScene, screen: Screen) -> Iterator[Move]:
    """And back again."""
    bars = {name: key for name, key in _candidates(scene, screen).items() if "/row/" in name}
    for name, key in bars.items():
        yield Move(name, "arrives", [key])
    yield Move(f"panel/0/row/{len(bars)}", "waits", list(bars.values()))  # all other tokens together


def _winner_joins(scene: StageScene, _: Screen) -> Iterator[Move]:
    winner = token_key("written", scene.place.step)
    for key in (winner, *token_keys("read", scene.place.row + 1)):
        yield Move(key, "arrives", [key], 0)
    yield Move(token_key("read", scene.place.row + 1), "loops", [winner], 1)


def _candidates(scene: StageScene, screen: Screen) -> dict[str, str]:
    step = scene.place.step
    ids = largest(scene.logits, _rows(screen) - (scene.stage.kind == "softmax"))
    keys = {f"panel/0/row/{n}": tensor_key("logits", step, token) for n, token in enumerate(ids)}
    if (written := scene.run.output_ids[step]) in ids:
        keys[f"panel/0/label/{ids.index(written)}"] = token_key("written", step)
    return keys


def _panels(screen: Screen) -> int:
    assert screen.chart
    return sum(name.startswith("xaxis") for name in screen.chart.layout)


def _rows(screen: Screen) -> int:
    assert screen.chart
    return len(screen.chart.layout["yaxis"]["tickvals"])


SCRIPTS: dict[tuple[Kind, PartName], Callable[[StageScene, Screen], Iterator[Move]]] = {
    ("tokens", "main"): _text_splits,
    ("embedding", "sum"): _rows_are_picked_and_added,
    ("attention", "scores"): _bars_pass_along,
    ("attention", "mix"): _values_merge,
    ("attention", "mask"): _mask_falls,
    ("attention", "add"): _correction_is_added,
    ("ffn", "add"): _correction_is_added,
    ("norm", "add"): _correction_is_added,
    ("norm", "histogram"): _panels_pass_along,
    ("linear", "main"): _logits_become_probabilities,
    ("softmax", "main"): _logits_become_probabilities,
    ("next", "main"): _winner_joins,
}
