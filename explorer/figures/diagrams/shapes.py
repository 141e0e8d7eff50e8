"""Several models side by side: their parts, who may look at whom in each, and their sizes."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from explorer.arrays import Matrix
from explorer.figures.base.drawing import Drawing
from explorer.figures.base.style import DECODER, ENCODER, GREY, INK, OUTPUT, Display, text_width
from explorer.model.description import Side

SHAPE_WIDTH, SHAPE_HEIGHT = 224, 330
PART_WIDTH, PART_HEIGHT, PART_PITCH = 92, 48, 60
TOKEN_ROOM = 46


class Shape(NamedTuple):
    name: str
    does: str
    has: Sequence[bool]  # for each part of the whole model
    link: str


class AttentionPanel(NamedTuple):
    name: str
    tokens: Sequence[str]
    colours: Sequence[str]
    weights: Matrix  # NaN where a token may not look


class Size(NamedTuple):
    name: str
    parameters: int
    written: str


def three_shapes(
    display: Display,
    shapes: Sequence[Shape],
    sides: Sequence[Side],
    parts: Sequence[str],
    titles: Mapping[Side, str],
) -> Drawing:
    """Return the same map for each shape of model, with the parts that it lacks greyed out."""
    drawing = Drawing(display.width, SHAPE_HEIGHT * (len(shapes) if display.narrow else 1))
    for n, shape in enumerate(shapes):
        x, y = n * (display.width - SHAPE_WIDTH) / (len(shapes) - 1), 0
        if display.narrow:
            x, y = (display.width - SHAPE_WIDTH) / 2, SHAPE_HEIGHT * n
        with drawing.group(shape.link, shape.name):
            drawing.box(x + 1, y + 1, SHAPE_WIDTH - 2, SHAPE_HEIGHT - 10, GREY, 0.05, radius=12)
            drawing.text(x + SHAPE_WIDTH / 2, y + 26, shape.name, 24, bold=True)
            drawing.text(x + SHAPE_WIDTH / 2, y + 56, shape.does, 17, OUTPUT, bold=True)
            for side, left in zip(titles, (x + 8, x + SHAPE_WIDTH - 8 - PART_WIDTH), strict=True):
                column = [
                    (part, has) for part, has, own in zip(parts, shape.has, sides, strict=True) if own == side
                ]
                _column(
                    drawing, left, y + 280, column, titles[side], ENCODER if side == "encoder" else DECODER
                )
            if all(shape.has):
                top, middle, right = (
                    y + 280 - 2 * PART_PITCH,
                    x + SHAPE_WIDTH / 2,
                    x + SHAPE_WIDTH - 8 - PART_WIDTH,
                )
                way = (
                    (x + 54, top + 12),
                    (x + 54, top - 12),
                    (middle - 3, top - 12),
                    (middle - 3, top + 36),
                    (right, top + 36),
                )
                drawing.arrow(*way, colour=ENCODER, thickness=2)
    return drawing


def _column(
    drawing: Drawing, x: float, bottom: float, parts: Sequence[tuple[str, bool]], title: str, colour: str
) -> None:
    middle, is_used = x + PART_WIDTH / 2, any(has for _, has in parts)
    drawing.text(middle, bottom + 19, title, 16, colour if is_used else GREY, bold=is_used)
    for n, (name, has) in enumerate(parts):
        y, lines = bottom - PART_HEIGHT - PART_PITCH * n, name.splitlines()
        if n and is_used:
            drawing.line(f"M{middle} {y + PART_HEIGHT}v{PART_PITCH - PART_HEIGHT}", colour, 2)
        if has:
            drawing.box(x, y, PART_WIDTH, PART_HEIGHT, colour, 1)
        else:
            drawing.box(x, y, PART_WIDTH, PART_HEIGHT, GREY, 0, GREY, 1, dashed=True)
        for row, line in enumerate(lines):
            size = min(16, (PART_WIDTH - 2) / text_width(line, 1))
            height = y + PART_HEIGHT / 2 + 18 * (row - (len(lines) - 1) / 2)
            drawing.text(middle, height, line, size, "#ffffff" if has else GREY, bold=has)


def attention_panels(display: Display, panels: Sequence[AttentionPanel]) -> Drawing:
    """Return a grid of weights for each panel, with the same tokens as rows and as columns."""
    counts = [len(panel.tokens) for panel in panels]
    if display.narrow:
        cell = min(30, (display.width - TOKEN_ROOM - 4) / max(counts))
    else:
        cell = min(40, (display.width - (TOKEN_ROOM + 4) * len(panels)) / sum(counts))
    row = cell if display.narrow else min(1.4 * cell, 300 / max(counts))
    drawing = Drawing(display.width)
    x, y = 0.0, 0.0
    for panel, count in zip(panels, counts, strict=True):
        left, top = x + TOKEN_ROOM, y + 36
        drawing.text(left + cell * count / 2, y + 15, panel.name, 21, bold=True)
        for n, (token, colour) in enumerate(zip(panel.tokens, panel.colours, strict=True)):
            size = min(16, 0.85 * row, (TOKEN_ROOM - 4) / (text_width(token, 1) or 1))
            drawing.text(left - 4, top + row * (n + 0.5), token, size, colour, "end")
            for column, weight in enumerate(panel.weights[n].tolist()):
                if math.isnan(weight):
                    drawing.text(left + cell * (column + 0.5), top + row * (n + 0.5), "×", 0.6 * cell, GREY)
                else:
                    strength = 0.15 + 0.85 * weight
                    drawing.box(
                        left + cell * column,
                        top + row * n,
                        cell - 1.5,
                        row - 1.5,
                        panel.colours[column],
                        strength,
                        radius=2,
                    )
        drawing.height = max(drawing.height, top + row * count + 8)
        x, y = (0, drawing.height + 8) if display.narrow else (left + cell * count + 4, 0)
    return drawing


def squares(display: Display, sizes: Sequence[Size]) -> Drawing:
    """Return squares whose areas are in proportion. The last and largest stands beside the others."""
    *others, largest = sizes
    side, pitch = (360, 66) if display.narrow else (372, 92)
    corner = (5, pitch * len(others)) if display.narrow else (display.width - side - 2, 0)
    drawing = Drawing(display.width, corner[1] + side + 2)
    for n, size in enumerate(others):
        small, y = side * math.sqrt(size.parameters / largest.parameters), pitch * (n + 0.5)
        drawing.box(26 - small / 2, y - small / 2, small, small, OUTPUT, 1, radius=0)
        drawing.text(58, y - 13, size.name, 19, INK, "start", bold=True)
        drawing.text(58, y + 13, size.written, 19, OUTPUT, "start")
    drawing.box(*corner, side, side, OUTPUT, 1, radius=0)
    drawing.text(corner[0] + side / 2, corner[1] + side / 2 - 20, largest.name, 30, "#ffffff", bold=True)
    drawing.text(corner[0] + side / 2, corner[1] + side / 2 + 22, largest.written, 30, "#ffffff")
    return drawing
