"""Attention as ribbons. Each runs from a key to a query, and its width is in proportion to its weight."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from explorer.figures.flow.canvas import Canvas
from explorer.figures.flow.contents import Weights

FAINTEST = 0.05  # the weight below which a ribbon is left out
FAINTEST_FOLLOWED = 0.004
MOST_RIBBONS = 96  # in one attention, besides the followed token's
MOST_FOLLOWED = 48
STRONG, FAINT = 0.82, 0.12  # opacities


class Ribbon(NamedTuple):
    key: int
    weight: float
    offset: float  # from the middle of the query's lane; the ribbons arrive side by side, and add up to 1


Route = Callable[[int, Ribbon], str]  # the path of one of a query's ribbons


def by_query(weights: Weights, followed: int) -> Iterator[tuple[int, list[Ribbon]]]:
    """The followed query comes last, to lie on top. The longer the text, the fewer ribbons the others get."""
    queries, keys = weights.shape
    offsets = weights.cumsum(-1) - weights / 2 - 0.5

    def strongest(rows: slice, most: int, faintest: float) -> Iterator[list[Ribbon]]:
        top = weights[rows].topk(min(most, keys))
        found = top.indices.tolist(), top.values.tolist(), offsets[rows].gather(-1, top.indices).tolist()
        for row in zip(*found, strict=True):
            yield [Ribbon(*one) for one in zip(*row, strict=True) if one[1] >= faintest]

    for query, ribbons in enumerate(strongest(slice(None), MOST_RIBBONS // queries, FAINTEST)):
        if ribbons and query != followed:
            yield query, ribbons
    yield followed, next(strongest(slice(followed, followed + 1), MOST_FOLLOWED, FAINTEST_FOLLOWED))


def draw_ribbons(
    canvas: Canvas, query: int, ribbons: list[Ribbon], route: Route, full: float, opacity: float
) -> None:
    """`full` is the width of a weight of 1."""
    is_followed = opacity == STRONG
    with canvas.marks("ribbons" + " followed" * is_followed, data_of=query, stroke_opacity=opacity):
        for ribbon in ribbons:
            # With a length of 1, a script can draw each from end to end.
            extra = {"pathLength": 1, "data_from": ribbon.key} if is_followed else {}
            canvas.path(route(query, ribbon), stroke_width=round(full * ribbon.weight, 2), **extra)
