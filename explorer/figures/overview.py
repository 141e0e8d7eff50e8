"""The whole model in one drawing."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from jaxtyping import Float
from torch import Tensor

from explorer.figures.drawing import STRIP_CELLS, TALLEST, Chip, Drawing, Words
from explorer.figures.style import DECODER, ENCODER, GREY, OUTPUT, Display

MIDDLE = 222  # the height at which the data flows
# The left edge and the width of each column.
WIDE = (3, 116), (148, 120), (296, 100), (424, 120), (572, 125)
NARROW = (2, 88), (112, 40), (172, 48), (240, 40), (300, 98)


class Column(NamedTuple):
    left: float
    width: float

    @property
    def centre(self) -> float:
        return self.left + self.width / 2


def overview(
    display: Display,
    source: Sequence[Chip],
    memory: Float[Tensor, "source d_model"],
    memory_keys: Sequence[str],
    output: Sequence[Chip],
    words: Words,
) -> Drawing:
    """Source tokens, encoder, one vector for each token, decoder, output tokens."""
    narrow = display.narrow
    drawing = Drawing(400 if narrow else 700, TALLEST)
    columns = [Column(*place) for place in (NARROW if narrow else WIDE)]
    reading, encoder, vectors, decoder, writing = columns

    _chips(drawing, reading, source)
    output_bottom = _chips(drawing, writing, output)
    _vectors(drawing, vectors, memory[:, : STRIP_CELLS // 2], memory_keys)
    _stack(drawing, encoder, "encoder", ENCODER, words, narrow)
    _stack(drawing, decoder, "decoder", DECODER, words, narrow)
    for before, after in pairwise(columns):
        drawing.arrow((before.left + before.width + 3, MIDDLE), (after.left - 3, MIDDLE))
    headed = (reading, "source", ENCODER), (vectors, "memory", ENCODER), (writing, "output", OUTPUT)
    for column, name, colour in headed:
        drawing.text(column.centre, 10, words[name], 14 if narrow else 17, colour, bold=True)
        drawing.text(column.centre, 31, words[f"{name}_shape"], 13 if narrow else 15, GREY)

    loop = max(output_bottom, MIDDLE + 110) + 18
    start, end = (writing.centre, output_bottom + 3), (decoder.centre, MIDDLE + 113)
    drawing.arrow(start, (start[0], loop), (end[0], loop), end, colour=OUTPUT, dashed=True)
    drawing.text(drawing.width - 3, loop + 15, words["loop"], 12 if narrow else 15, OUTPUT, "end")
    return drawing


def _rows(count: int) -> tuple[list[float], float]:
    """The top of each row, and their height."""
    pitch = min(42, 350 / count)
    return [MIDDLE + pitch * (n - count / 2) for n in range(count)], pitch - 3


def _chips(drawing: Drawing, column: Column, chips: Sequence[Chip]) -> float:
    """Returns the y below them."""
    tops, height = _rows(len(chips))
    for top, chip in zip(tops, chips, strict=True):
        drawing.chip(column.left, top, chip, min(20, 0.86 * height), column.width, height)
    return tops[-1] + height


def _vectors(
    drawing: Drawing, column: Column, vectors: Float[Tensor, "source dimension"], keys: Sequence[str]
) -> None:
    tops, height = _rows(len(vectors))
    largest = float(vectors.abs().max())
    for top, vector, key in zip(tops, vectors.tolist(), keys, strict=True):
        drawing.vector(column.left, top + 3, column.width, height - 6, vector, largest, ENCODER, key)


def _stack(drawing: Drawing, column: Column, name: str, colour: str, words: Words, narrow: bool) -> None:
    with drawing.group(words[f"{name}_link"]):
        drawing.box(column.left, MIDDLE - 110, column.width, 220, colour, 1, radius=14)
        if narrow:
            drawing.text(column.centre, MIDDLE, words[name], 18, "#ffffff", bold=True, turned=True)
            return
        drawing.text(column.centre, MIDDLE - 28, words[name], 18, "#ffffff", bold=True)
        for n, line in enumerate(words[f"{name}_does"].splitlines()):
            drawing.text(column.centre, MIDDLE + 6 + 23 * n, line, 16, "#ffffff")
