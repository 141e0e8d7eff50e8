"""Sentences as rows of token chips: plain, shaded by weight, compared, or branching."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from explorer.figures.base.drawing import Chip, Drawing
from explorer.figures.base.style import DECODER, GREY, OUTPUT, Display

LONG = 60  # tokens, beyond which chips are set smaller and closer
HEIGHT = 380  # what a small projector leaves for the picture


class Line(NamedTuple):
    caption: str
    content: str | Sequence[Chip]
    key: str = ""  # of a text


def lines(display: Display, *captioned: Line, size: float = 20, width: float = 0) -> Drawing:
    """Return a drawing of captioned lines of text or chips, one below another."""
    drawing = Drawing(width or display.width, scrolls=True)
    y = 0.0
    for caption, content, key in captioned:
        y = drawing.paragraph(y, caption, 15, GREY, bold=True) + 3
        if isinstance(content, str):
            with drawing.group(key=key):
                y = drawing.paragraph(y, content, size if len(content) < 100 else 15)
        else:
            y = drawing.flow(y, content, *((15, 1) if len(content) > LONG or size < 16 else (size, 5)))
        y += size * 0.4
    return drawing


def largest_fitting(display: Display, captioned: Sequence[Line], sizes: Sequence[int]) -> Drawing:
    """Return the lines in the first of these sizes that needs no scrolling, or else in the last."""
    for size in sizes:
        drawing = lines(display, *captioned, size=size)
        if drawing.height <= HEIGHT:
            break
    return drawing


def fits(display: Display, line: Line, size: float) -> bool:
    """Whether its chips stay on one line."""
    return sum(chip.width(size) + 5 for chip in line.content if isinstance(chip, Chip)) < display.width


def differences(original: Sequence[str], changed: Sequence[str], link: str = "") -> list[Chip]:
    """Return the changed sentence's chips, with the tokens that the original lacks outlined."""
    blocks = SequenceMatcher(None, original, changed, autojunk=False).get_matching_blocks()
    kept = {n for block in blocks for n in range(block.b, block.b + block.size)}
    return [
        Chip(label, OUTPUT, link=link) if n in kept else Chip(label, DECODER, 0.3, dashed=True, link=link)
        for n, label in enumerate(changed)
    ]
