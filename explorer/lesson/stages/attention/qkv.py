"""How a query, a key and a value are made."""

import numpy as np

from explorer.arrays import Array, Vector
from explorer.figures.base import tables
from explorer.figures.base.style import ENCODER, KEY, QUERY, VALUE, Display
from explorer.figures.charts.projections import Product, Source, projections, shown_numbers
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import worked
from explorer.model.trace import NormTrace, stack_in

COLOURS = {"Q": QUERY, "K": KEY, "V": VALUE}


def qkv(scene: StageScene) -> Screen:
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
    arithmetic = worked.projected(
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
        worked=arithmetic,
    )


def projected(scene: StageScene, letter: str) -> Vector:
    """The followed token's query or key in the chosen head, as its matrix makes it."""
    linear = scene.linear(f"w_{letter.lower()}")
    return linear(scene.sublayer_input[scene.place.position])[head_part(scene, letter)]


def normalised(scene: StageScene, letter: str) -> NormTrace[Array]:
    """That query's or key's way through its own norm, in a model that has one."""
    path = f"{scene.module_path}.{letter.lower()}_norm"
    return scene.parameters.normalise(path, projected(scene, letter), scene.run.changes)


def head_part(scene: StageScene, letter: str) -> slice:
    """The chosen head's share of a matrix's outputs. Several heads may have the same keys and values."""
    model, d_head = scene.model, scene.config.d_head
    number = scene.place.head if letter == "Q" else scene.place.head * model.key_value_heads // model.heads
    return slice(number * d_head, (number + 1) * d_head)


def _table(x: Vector, product: Product) -> tables.Table:
    """The input beside the matrix, and the result below it."""
    cells = np.block([[x[:, None], product.matrix], [np.nan, product.result]])
    rows, columns = range(1, len(x) + 1), range(1, len(product.result) + 1)
    return tables.matrix(cells, [*rows, product.letter], ["x", *columns])
