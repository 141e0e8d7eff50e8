"""Beam search as a tree of tokens."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.figures.base.drawing import Chip, Drawing
from explorer.figures.base.style import GREY, OUTPUT, Display


class Node(NamedTuple):
    ids: tuple[int, ...]  # the path from the root
    chip: Chip
    survives: bool


def tree(display: Display, columns: Sequence[Sequence[Node]]) -> Drawing:
    """Return the search as a tree, with a column for each step. Dead ends are grey and dashed."""
    widths = [max(node.chip.width(18) for node in column) for column in columns]
    drawing = Drawing(
        max(display.width, sum(widths) + 26 * len(widths)), 60 * max(map(len, columns)) + 6, scrolls=True
    )
    ends: dict[tuple[int, ...], tuple[float, float]] = {(): (0, 20)}
    x = 22.0
    for column, width in zip(columns, widths, strict=True):
        for rank, node in enumerate(column):
            y, (from_x, from_y) = 20 + 60 * rank, ends[node.ids[:-1]]
            path = f"M{from_x} {from_y}C{from_x + 14} {from_y} {x - 14} {y} {x} {y}"
            drawing.line(
                path,
                OUTPUT if node.survives else GREY,
                2.5 if node.survives else 1.5,
                dashed=not node.survives,
            )
            drawing.chip(x, y - 15, node.chip, 18, width)
            ends[node.ids] = x + width, y
        x += width + 26
    return drawing
