"""The weights blend the values, and the heads' results are joined."""

from collections.abc import Iterator

import numpy as np

from explorer.arrays import largest
from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import VALUE
from explorer.figures.diagrams.attention import Strip, Term, weighted_values
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.keys import tensor_key
from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import head_shapes
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import GIVES, clauses, vectors_shape

MOST_MERGED = 8  # no drawing shows more values than these
HEAVIEST_KEYS = 5


def picture(scene: StageScene) -> Screen:
    selection, head = Selection.of(scene), scene.place.head
    attention, keys, query = selection.attention, selection.all_keys, selection.query
    seen = int(np.isfinite(attention.masked_scores[head, query]).sum())  # any hidden keys come last
    weights = attention.weights[head, query, :seen]
    terms = [
        Term(
            Chip(keys.labels[n], VALUE, key=keys.keys[n]),
            float(weights[n]),
            Strip(attention.values[head, n], tensor_key(f"{scene.path}.values", head, n)),
        )
        for n in largest(weights, min(HEAVIEST_KEYS, seen))
    ]
    heads = [
        Strip(vector, tensor_key(f"{scene.path}.head_outputs", n, query))
        for n, vector in enumerate(attention.head_outputs[:, query])
    ]
    output = Strip(attention.output[query], tensor_key(f"{scene.path}.output", query))
    words = scene.voice.words("diagram.mix", count=seen)
    if len(heads) == 1:
        words |= {"joined": words["only_head"], "joined_how": ""}

    def table() -> tables.Table:
        cells = np.column_stack([weights, attention.values[head, :seen]])
        values = tables.matrix(
            cells, keys.labels[:seen], [scene.say("label.weight"), *range(1, cells.shape[1])]
        )
        results = {
            "sum": heads[head].values,
            "joined": attention.head_outputs[:, query].flatten(),
            "output": output.values,
        }
        below = {
            words[name]: tables.matrix(vector[None], [selection.all_queries.labels[query]])
            for name, vector in results.items()
        }
        return tables.stacked({"V": values} | below)

    facts = selection.facts | {"shown": len(terms), "count": seen}
    return scene.screen(
        facts,
        summary=selection.told_apart(scene.voice.caption("summary", **facts)),
        drawing=weighted_values(scene.display, terms, heads, head, output, words),
        table=table,
    )


def formula(scene: StageScene) -> str:
    config, (q, _) = scene.config, head_shapes(scene)
    heads = rf"\text{{Concat}}(\text{{head}}_1, \dots, \text{{head}}_{{{config.heads}}})"
    bias = " + b_O" * config.has_bias("w_o")
    shapes = rf"{config.heads} \times {q} {GIVES} {vectors_shape(scene)}"
    return clauses(rf"\text{{MultiHead}} \allowbreak = {heads} W_O{bias}", shapes)


def motion(scene: StageScene) -> Iterator[Move]:
    head, query = scene.place.head, Selection.of(scene).query
    weights = scene.attention.weights[head, query]
    heaviest = largest(weights, MOST_MERGED)
    values = [tensor_key(f"{scene.path}.values", head, n) for n in heaviest]
    total = tensor_key(f"{scene.path}.head_outputs", head, query)
    yield Move(total, "merges", values, 0, shares=np.nan_to_num(weights[heaviest]).tolist())
    yield Move(f"{total}/joined", "becomes", [total], 1)


SCREEN = ScreenSpec(
    part="mix",
    belongs=lambda _, stage: stage.kind == "attention",
    place=places.on_example,
    picture=picture,
    formula=formula,
    motion=motion,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
