"""How a query, a key and a value are made."""

import numpy as np

from explorer.analysis import arithmetic
from explorer.arrays import Vector
from explorer.figures.base import tables
from explorer.figures.base.style import ENCODER, Display
from explorer.figures.charts.projections import Product, Source, projections, shown_numbers
from explorer.inference.parameters import Linear
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import head_shapes
from explorer.lesson.stages.attention.projection import COLOURS, head_part
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried, pickers, places, switches, worked
from explorer.lesson.stages.common.formulas import clauses
from explorer.lesson.stages.common.motion import still
from explorer.model.trace import stack_in


def picture(scene: StageScene) -> Screen:
    """The view's `unit` counts through the query's numbers, then the key's, then the value's."""
    selection, head, d_head = Selection.of(scene), scene.place.head, scene.config.d_head
    cross = scene.stage.attention == "cross"
    other = selection.key if cross else selection.query
    x = scene.sublayer_input[selection.query]
    y = stack_in(scene.trace, "encoder").output[other] if cross else x
    attention = selection.attention
    results = [
        attention.queries[head, selection.query],
        attention.keys[head, other],
        attention.values[head, other],
    ]
    linears = [scene.linear(f"w_{letter.lower()}") for letter in COLOURS]
    parts = [head_part(scene, letter) for letter in COLOURS]
    if scene.model.positions == "rotary":  # the trace holds the query and the key after they have turned
        results[:2] = (linears[n](x)[parts[n]] for n in (0, 1))
    largest = int(abs(results[0][: shown_numbers(Display(narrow=True))]).argmax())  # every screen draws it
    chosen, column = divmod(index(scene.view.tour.unit, 3 * d_head, largest), d_head)

    products = [
        Product(
            letter,
            scene.say(f"diagram.qkv.{letter}"),
            colour,
            linears[n].weight[parts[n]].T,
            results[n],
            [link(unit=n * d_head + unit + 1) for unit in range(d_head)],
            column if scene.view.tour.unit and n == chosen else None,
        )
        for n, (letter, colour) in enumerate(COLOURS.items())
    ]
    values = selection.facts | {
        "read": selection.all_keys.labels[other],
        "shown": min(shown_numbers(scene.display), d_head),
    }
    words = scene.voice.words("diagram.qkv", **values)
    sources = [Source(words["vector"], scene.colour, x, products)]
    if cross:
        sources = [
            Source(words["decoder"], scene.colour, x, products[:1]),
            Source(words["encoder"], ENCODER, y, products[1:]),
        ]
    written = _arithmetic(
        scene,
        linears[chosen],
        (x, y, y)[chosen],
        parts[chosen].start,
        results[chosen],
        products[chosen].letter,
        column,
    )
    return scene.screen(
        values,
        aside=scene.voice.caption("normalised_later" if scene.model.qk_norm else "aside", **values),
        chart=projections(scene.display, sources, scene.say("label.value")),
        table=lambda: tables.stacked(
            {one.letter: _table(source.vector, one) for source in sources for one in source.products}
        ),
        worked=written,
    )


def _table(x: Vector, product: Product) -> tables.Table:
    """The input beside the matrix, and the result below it."""
    cells = np.block([[x[:, None], product.matrix], [np.nan, product.result]])
    rows, columns = range(1, len(x) + 1), range(1, len(product.result) + 1)
    return tables.matrix(cells, [*rows, product.letter], ["x", *columns])


def _arithmetic(
    scene: StageScene, linear: Linear, x: Vector, start: int, result: Vector, letter: str, column: int
) -> Worked:
    """One number of a query, a key or a value: the vector times a column of its head, from `start`."""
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
