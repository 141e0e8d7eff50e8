"""Sentences as rows of token chips: plain, shaded by weight, compared, or branching."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from explorer.figures.drawing import Chip, Drawing
from explorer.figures.style import DECODER, GREY, OUTPUT, Display, Rows

LONG = 60  # tokens, beyond which chips are set smaller and closer


class Line(NamedTuple):
    caption: str
    content: str | Sequence[Chip]


def lines(display: Display, *captioned: Line, size: float = 20, rows: Rows | None = None) -> Drawing:
    """Captioned lines of text or chips, one below another."""
    drawing = Drawing(display.width, scrolls=True)
    y = 0.0
    for caption, content in captioned:
        y = drawing.paragraph(y, caption, 15, GREY, bold=True) + 3
        if isinstance(content, str):
            y = drawing.paragraph(y, content, size if len(content) < 100 else 15)
        else:
            y = drawing.flow(y, content, *((15, 1) if len(content) > LONG or size < 16 else (size, 5)))
        drawing.rows.append(
            [caption, *([content] if isinstance(content, str) else [chip.label for chip in content])]
        )
        y += size * 0.4
    drawing.rows = rows or drawing.rows
    return drawing


def differences(original: Sequence[str], changed: Sequence[str], link: str = "") -> list[Chip]:
    """The changed sentence, with the tokens that the original lacks outlined."""
    blocks = SequenceMatcher(None, original, changed, autojunk=False).get_matching_blocks()
    kept = {n for block in blocks for n in range(block.b, block.b + block.size)}
    return [
        Chip(label, OUTPUT, link=link) if n in kept else Chip(label, DECODER, 0.3, dashed=True, link=link)
        for n, label in enumerate(changed)
    ]


class Node(NamedTuple):
    ids: tuple[int, ...]  # the path from the root
    chip: Chip
    score: float
    survives: bool


def tree(display: Display, columns: Sequence[Sequence[Node]], header: Sequence[str]) -> Drawing:
    """One column for each step. Branches that lead to no finished output are grey and dashed."""
    widths = [max(node.chip.width(18) for node in column) for column in columns]
    drawing = Drawing(
        max(display.width, sum(widths) + 26 * len(widths)), 60 * max(map(len, columns)) + 6, scrolls=True
    )
    ends: dict[tuple[int, ...], tuple[float, float]] = {(): (0, 20)}
    drawing.rows.append(header)
    x = 22.0
    for step, (column, width) in enumerate(zip(columns, widths, strict=True), 1):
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
            drawing.rows.append([step, rank + 1, node.chip.label, node.score])
        x += width + 26
    return drawing
