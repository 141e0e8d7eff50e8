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
    """Yield each query's ribbons, the widest first. The followed query comes last, to lie on top.

    The longer the text, the fewer ribbons the others get.
    """
    offsets = weights.cumsum(-1) - weights / 2 - 0.5

    def strongest(query: int, most: int, faintest: float) -> list[Ribbon]:
        row = weights[query]
        keys = [key for key in (-row).argsort()[:most].tolist() if row.item(key) >= faintest]
        return [Ribbon(key, row.item(key), offsets.item(query, key)) for key in keys]

    most = MOST_RIBBONS // len(weights)
    for query in range(len(weights) if most else 0):
        if query != followed and (ribbons := strongest(query, most, FAINTEST)):
            yield query, ribbons
    yield followed, strongest(followed, MOST_FOLLOWED, FAINTEST_FOLLOWED)


def draw_ribbons(
    canvas: Canvas, query: int, ribbons: list[Ribbon], route: Route, full: float, opacity: float
) -> None:
    """Draws one query's ribbons. `full` is the width of a weight of 1."""
    is_followed = opacity == STRONG
    with canvas.group(kind="ribbons" + " followed" * is_followed, data_of=query, stroke_opacity=opacity):
        for ribbon in ribbons:
            path, width = route(query, ribbon), round(full * ribbon.weight, 2)
            if is_followed:  # with a length of 1, a script can draw it from end to end
                canvas.path(path, stroke_width=width, pathLength=1, data_from=ribbon.key)
            else:
                canvas.path(path, stroke_width=width)
