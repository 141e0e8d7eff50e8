"""The map of the model, laid out like figure 1 of the paper: bottom to top, encoder on the left."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from explorer.figures.base.drawing import Drawing
from explorer.figures.base.style import DECODER, ENCODER, GREY, INK, OUTPUT, text_width
from explorer.model.description import Side

WIDTH, HEIGHT = 228, 566
BOX_WIDTH, BOX_HEIGHT = 84, 31
ENCODER_X, DECODER_X = 18, 126


class Block(NamedTuple):
    label: str  # a line break starts a second line
    link: str
    current: bool
    reads_source: bool = False


class Stack(NamedTuple):
    side: Side
    inputs: tuple[Block, ...]  # below the repeated layer
    layer: tuple[Block, ...]  # sublayers and their norms, in pairs
    outputs: tuple[Block, ...]
    title: str
    repeats: str


@lru_cache(maxsize=512)  # it is on every page, and seldom differs
def architecture(overview: Block, stacks: tuple[Stack, ...], norm_first: bool, absent: str = "") -> Drawing:
    """Return the model's map. Where one stack stands alone, `absent` is written in the other's place."""
    drawing = Drawing(WIDTH, HEIGHT)
    if absent:
        x = DECODER_X if stacks[0].side == "encoder" else ENCODER_X - 8
        drawing.box(x, HEIGHT - 290, BOX_WIDTH + 8, 200, GREY, 0.04, GREY, 1, radius=10, dashed=True)
        for n, line in enumerate(absent.splitlines()):
            drawing.text(x + BOX_WIDTH / 2 + 4, HEIGHT - 198 + 17 * n, line, 13, GREY)
    _block(drawing, overview, ENCODER_X, 6, GREY)
    handed_on = 0.0  # the height of the previous stack's output
    for stack in stacks:
        x, colour = (ENCODER_X, ENCODER) if stack.side == "encoder" else (DECODER_X, DECODER)
        rows = _stack(drawing, stack, x, colour, OUTPUT if stack is stacks[-1] else colour, norm_first)
        middles = [top + BOX_HEIGHT / 2 for top in rows]
        for block, y in zip(stack.layer, middles[len(stack.inputs) :], strict=False):
            if block.reads_source:
                path = (ENCODER_X + BOX_WIDTH, handed_on), (113, handed_on), (113, y), (x, y)
                drawing.arrow(*path, colour=ENCODER, thickness=2)
        if stack.side == "decoder":  # each output goes back in
            right, top, bottom = x + BOX_WIDTH, middles[-1], middles[0]
            path = (right, top), (WIDTH - 2, top), (WIDTH - 2, bottom), (right, bottom)
            drawing.arrow(*path, colour=OUTPUT, thickness=1.3, dashed=True)
        handed_on = middles[-1]
    return drawing


def _stack(
    drawing: Drawing, stack: Stack, x: float, colour: str, output_colour: str, norm_first: bool
) -> list[float]:
    """Draws one column, and returns the top of each of its boxes."""
    blocks = [*stack.inputs, *stack.layer, *stack.outputs]
    first, last = len(stack.inputs), len(stack.inputs) + len(stack.layer) - 1
    rows: list[float] = [HEIGHT - 56]
    for n in range(1, len(blocks)):
        rows.append(rows[-1] - BOX_HEIGHT - _gap_below(n, first, last))

    outward = -1 if x == ENCODER_X else 1
    centre = x + BOX_WIDTH / 2
    side = centre + outward * (BOX_WIDTH / 2 + 8)
    frame_top = rows[last] - 32
    drawing.box(
        x - 9 + 4 * outward,
        frame_top,
        BOX_WIDTH + 18,
        rows[first] + BOX_HEIGHT + 15 - frame_top,
        colour,
        0.07,
        radius=10,
    )
    drawing.text(centre - 4, frame_top + 11, stack.repeats, 12, colour, "end", bold=True)
    drawing.text(centre, HEIGHT - 11, stack.title, 14, colour, bold=True)
    for lower, upper in pairwise(rows):
        drawing.arrow((centre, lower), (centre, upper + BOX_HEIGHT), thickness=1.2)
    for n in range(first, last, 2):
        fork, join = rows[n] + BOX_HEIGHT + 9, rows[n + 1] + (-7 if norm_first else BOX_HEIGHT / 2)
        end = centre + outward * (5 if norm_first else BOX_WIDTH / 2)
        drawing.arrow((centre, fork), (side, fork), (side, join), (end, join), colour=colour, thickness=1.2)
        if norm_first:
            drawing.text(centre, join - 1, "⊕", 13, colour)
    for n, (block, y) in enumerate(zip(blocks, rows, strict=True)):
        _block(drawing, block, x, y, output_colour if n > last else colour)
    return rows


def _gap_below(n: int, first: int, last: int) -> int:
    """Return the room under a block. The repeated layer, `first` to `last`, needs more for its frame."""
    if n < first:
        return 12
    if n == first:
        return 24
    if n == last + 1:
        return 42
    starts_a_pair = n < last and (n - first) % 2 == 0
    return 21 if starts_a_pair else 10


def _block(drawing: Drawing, block: Block, x: float, y: float, colour: str) -> None:
    lines = block.label.splitlines()
    with drawing.group(block.link, " ".join(lines), "block", block.current):
        drawing.box(
            x,
            y,
            BOX_WIDTH,
            BOX_HEIGHT,
            colour,
            1 if block.current else 0.16,
            INK if block.current else "",
            2,
            radius=6,
        )
        for n, line in enumerate(lines):
            size = min(12.5, (BOX_WIDTH - 4) / text_width(line, 1))
            middle = y + BOX_HEIGHT / 2 + 13 * (n - (len(lines) - 1) / 2)
            drawing.text(
                x + BOX_WIDTH / 2, middle, line, size, "#ffffff" if block.current else INK, bold=block.current
            )
