"""How a query, a key and a value are made, and what each is for."""

import numpy as np

from explorer.analysis import arithmetic
from explorer.arrays import Vector, largest
from explorer.figures.base import tables
from explorer.figures.base.style import number
from explorer.figures.charts.qkv import CELLS, COLOURS, Made, Maker, query_meets_key
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import head_shapes
from explorer.lesson.stages.attention.projection import head_part
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried, pickers, places, switches, worked
from explorer.lesson.stages.common.formulas import clauses
from explorer.lesson.stages.common.motion import still
from explorer.model.trace import stack_in


def picture(scene: StageScene) -> Screen:
    """The view's `unit` counts through the query's numbers, then the key's, then the value's."""
    selection, d_head, cross = Selection.of(scene), scene.config.d_head, scene.stage.attention == "cross"
    query, other = selection.query, _answering(selection)
    inputs = stack_in(scene.trace, "encoder").output if cross else scene.sublayer_input
    # Each letter's own token, whose arithmetic can be opened.
    own = {letter: query if letter == "Q" or not cross else other for letter in COLOURS}
    vectors = {letter: (scene.sublayer_input if letter == "Q" else inputs)[own[letter]] for letter in COLOURS}
    results = {letter: _made(scene, letter, own[letter]) for letter in COLOURS}
    chosen, column = divmod(
        index(scene.view.tour.unit, 3 * d_head, int(abs(results["Q"][:CELLS]).argmax())), d_head
    )
    linked = {
        letter: Made(
            results[letter],
            [link(unit=n * d_head + unit + 1) for unit in range(d_head)],
            column if scene.view.tour.unit and n == chosen else None,
        )
        for n, letter in enumerate(COLOURS)
    }

    queries, keys = selection.all_queries, selection.all_keys
    values = selection.facts | {
        "read": keys.labels[other],
        "weight": number(float(selection.attention.weights[scene.place.head, query, other])),
        "shown": min(CELLS, d_head),
    }
    words = scene.voice.words("diagram.qkv", **values)
    first, second = ((axis.labels[n], axis.colour_of(n)) for axis, n in ((queries, query), (keys, other)))
    if cross:
        asking = Maker(*first, words["decoder"], {"Q": linked["Q"]})
        answering = Maker(*second, words["encoder"], {letter: linked[letter] for letter in "KV"})
    else:
        asking = Maker(*first, words["looks"], linked)
        answering = Maker(
            *second, words["looked_at"], {one: Made(_made(scene, one, other)) for one in COLOURS}
        )
    is_alone, letter = other == query and not cross, "QKV"[chosen]
    return scene.screen(
        values,
        summary=scene.voice.caption("alone" if is_alone else "summary", **values),
        aside=scene.voice.caption("normalised_later" if scene.model.qk_norm else "aside", **values),
        chart=query_meets_key(scene.display, asking, None if is_alone else answering, words),
        table=lambda: tables.stacked(
            {one: _table(scene, one, vectors[one], results[one]) for one in COLOURS}
        ),
        worked=_arithmetic(scene, letter, vectors[letter], results[letter], column),
    )


def _answering(selection: Selection) -> int:
    """Return the key's position. In self-attention it is another token, if the query can see one."""
    scene = selection.scene
    if selection.key != selection.query or scene.stage.attention == "cross":
        return selection.key
    row = selection.attention.masked_scores[
        scene.place.head, selection.query, : len(selection.all_keys.labels)
    ]
    others = (key for key in largest(row, 2) if key != selection.query and row[key] > -np.inf)
    return next(others, selection.query)


def _made(scene: StageScene, letter: str, position: int) -> Vector:
    """Return a token's query, key or value in the chosen head, as its matrix makes it."""
    if scene.model.positions == "rotary":  # the trace holds the query and the key after they have turned
        return scene.linear(f"w_{letter.lower()}")(scene.sublayer_input[position])[head_part(scene, letter)]
    made = {"Q": scene.attention.queries, "K": scene.attention.keys, "V": scene.attention.values}
    return made[letter][scene.place.head, position]


def _table(scene: StageScene, letter: str, x: Vector, result: Vector) -> tables.Table:
    """Return the input beside the matrix, and the result below it."""
    matrix = scene.linear(f"w_{letter.lower()}").weight[head_part(scene, letter)].T
    cells = np.block([[x[:, None], matrix], [np.nan, result]])
    return tables.matrix(cells, [*range(1, len(x) + 1), letter], ["x", *range(1, len(result) + 1)])


def _arithmetic(scene: StageScene, letter: str, x: Vector, result: Vector, column: int) -> Worked:
    """Return how one number of a query, a key or a value is made: the vector times a column of its head."""
    linear, start = scene.linear(f"w_{letter.lower()}"), head_part(scene, letter).start
    total = arithmetic.linear_unit(linear, x, start + column, float(result[column]))
    lines = worked.written([worked.dot(scene, "row_by_column", total, len(x))], 2)
    return worked.about_head_unit(scene, "QKV", letter, column, lines)


def formula(scene: StageScene) -> str:
    config, (q, k) = scene.config, head_shapes(scene)
    source = "z" if scene.stage.attention == "cross" else "x"
    b_q, b_k, b_v = (f" + b_{name}" * config.has_bias(f"w_{name.lower()}") for name in "QKV")
    return clauses(f"Q = x W_Q{b_q} {q}", f"K = {source} W_K{b_k} {k}", f"V = {source} W_V{b_v} {k}")


SCREEN = ScreenSpec(
    part="qkv",
    belongs=lambda _, stage: stage.kind == "attention",
    place=places.on_example,
    picture=picture,
    formula=formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
