"""The slim strip under every stage: what came in, what was done to it, and what goes out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from explorer.figures.base.drawing import Chip, Drawing
from explorer.figures.base.style import GREY, INK, Display, text_width

BAR = 22  # the height of a vector, and of a step
SMALL_VECTOR, TABLE, TABLE_LINES = 96, 44, 7
STEP_TEXT, PADDING = 14, 9


class Load(NamedTuple):
    """What is carried: a vector, or before and after the model, a token."""

    content: Sequence[float] | str
    key: str
    colour: str
    caption: str = ""
    extent: str = ""  # how many of its values are drawn


class Step(NamedTuple):
    name: str
    added: Load | None = None  # a vector from an earlier stage
    rejoins: bool = False  # what came in goes round the steps before this one, and is added here
    rows: Mapping[str, float] = {}  # by key, how far down the table each token's row is
    picked: str = ""  # the followed token's row

    @property
    def width(self) -> float:
        inset = SMALL_VECTOR + 6 if self.added else TABLE + 6 if self.rows else 0
        return text_width(self.name, STEP_TEXT) + inset + 2 * PADDING


def carried_strip(display: Display, before: Load, steps: Sequence[Step], after: Load) -> Drawing:
    """Return the strip of a vector going in and coming out. On a phone the steps get their own line."""
    narrow = display.narrow
    drawing = Drawing(display.width, 86 if narrow else 48)
    width, top = (176, 31) if narrow else (168, 19)
    right = drawing.width - 1
    for load, x, edge, anchor in ((before, 1, 1, "start"), (after, right - width, right, "end")):
        lines = (load.caption, load.extent) if narrow else (load.caption + load.extent,)
        for n, line in enumerate(lines):
            drawing.text(edge, 8 + 14 * n, line.strip(), 12 if narrow else 14, GREY, anchor)
        _load(drawing, x, top, width, BAR, load)

    if narrow:
        y = top + BAR + 17
        way = [(12.0, top + BAR), (12.0, y), (right - 11, y), (right - 11, top + BAR)]
    else:
        y = top + BAR // 2
        way = [(width + 3.0, y), (right - width - 2, y)]
    drawing.arrow(*way, thickness=1.5)
    _steps(drawing, way[0][0], way[-1][0] - 6, y, steps, before.colour)
    return drawing


def _load(drawing: Drawing, x: float, y: float, width: float, height: float, load: Load) -> None:
    if isinstance(load.content, str):
        drawing.chip(x, y, Chip(load.content, load.colour, key=load.key), 16, width, height)
    else:
        drawing.vector(x, y, width, height, load.content, max(map(abs, load.content)), load.colour, load.key)


def _steps(drawing: Drawing, left: float, right: float, y: float, steps: Sequence[Step], colour: str) -> None:
    gap = (right - left - sum(step.width for step in steps)) / (len(steps) + 1)
    x, top = left + gap, y - BAR / 2
    for step in steps:
        if step.rejoins:
            start, end, below = left + gap / 2, x + step.width / 2, y + BAR / 2 + 4
            drawing.line(f"M{start:.1f} {y}V{below}H{end:.1f}V{y + BAR / 2}", colour, 1.5)
        with drawing.group(kind="step"):  # the page gives it the paper's colour, which hides the arrow
            drawing.box(x, top, step.width, BAR, "#ffffff", 1, GREY, 1)
        drawing.text(x + PADDING, y, step.name, STEP_TEXT, INK, "start")
        end = x + step.width - PADDING
        if step.added:
            _load(drawing, end - SMALL_VECTOR, top + 4, SMALL_VECTOR, BAR - 8, step.added)
        if step.rows:
            _table(drawing, end - TABLE, top + 2, step, colour)
        x += step.width + gap


def _table(drawing: Drawing, x: float, y: float, step: Step, colour: str) -> None:
    height = BAR - 6
    for n in range(TABLE_LINES):
        drawing.box(x, y + height * n / (TABLE_LINES - 1), TABLE, 1.5, GREY, 0.3, radius=0)
    for key, depth in step.rows.items():
        with drawing.group(key=key):
            drawing.box(x, y + height * depth, TABLE, 2.5, colour, 1 if key == step.picked else 0, radius=0)
