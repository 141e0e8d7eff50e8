"""A drawing whose points are `along` the flow and `across` it. On a phone, along is downwards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from explorer.figures.base.drawing import Drawing
from explorer.figures.base.style import INK, PAPER, text_width
from explorer.figures.flow.contents import Door

BOLD = 1.07  # how much wider bold type runs
SQUEEZE = 0.75  # the most that a label is shrunk before it is turned
FIRST_JAPANESE = "\u3000"
POINTS_TAKEN = {"M": 1, "L": 1, "Q": 2, "C": 3}  # by each of SVG's path commands

Point = tuple[float, float]
Frame = tuple[float, float, float, float]  # x, y, width and height


class Span(NamedTuple):
    start: float
    end: float

    @classmethod
    def around(cls, middle: float, size: float) -> "Span":
        return cls(middle - size / 2, middle + size / 2)

    @property
    def size(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class Canvas(Drawing):
    """Turns places along and across the flow into x and y. `Drawing` does the writing."""

    def __init__(self, width: float, height: float, downwards: bool) -> None:
        super().__init__(width, height)
        self.downwards = downwards

    def xy(self, along: float, across: float) -> Point:
        return (across, along) if self.downwards else (along, across)

    def frame(self, along: Span, across: Span) -> Frame:
        return *self.xy(along.start, across.start), *self.xy(along.size, across.size)

    def route(self, commands: str, *points: Point) -> str:
        """Return path data, from SVG's command letters and all the points that they take."""
        if self.downwards:
            points = tuple([point[::-1] for point in points])
        return _path_form(commands) % sum(points, ())

    @contextmanager
    def door(self, door: Door, along: Span, across: Span) -> Iterator[None]:
        """Opens an area to click. Its frame is one stop for the Tab key, whatever is drawn inside."""
        with self.group(door.link, kind="door"):
            self.tooltip(door.label)
            with self.group(door.link, door.label, "frame"):
                self.block(along, across, 6, fill_opacity=0)
            yield

    def block(self, along: Span, across: Span, radius: float, **attributes: str | float) -> None:
        x, y, width, height = self.frame(along, across)
        self.element("rect", "", x=x, y=y, width=width, height=height, rx=radius, **attributes)

    def strip(self, frame: Frame, values: Sequence[float], top: float, colour: str) -> None:
        """Draws a vector on paper, which hides the lane behind it."""
        x, y, width, height = frame
        self.element("rect", class_="paper", x=x, y=y, width=width, height=height, fill=PAPER)
        self.vector(*frame, values, top, colour)

    def label(
        self,
        along: Span,
        across: Span,
        text: str,
        size: float,
        colour: str = INK,
        bold: bool = False,
        margin: float = 0,
    ) -> None:
        """Writes a text in the middle of a box, shrunk if it must be. In a narrow box, it runs up or down."""
        x, y, width, height = self.frame(along, across)
        x, y, needed = (
            x + width / 2,
            y + height / 2,
            text_width(text, size) * (BOLD if bold and text.isascii() else 1) or 1,
        )
        if SQUEEZE * needed <= width or height <= width + 6:
            self.text(x, y, text, size * min(1, (width - 2 * margin) / needed), colour, bold=bold)
        elif max(text) < FIRST_JAPANESE:
            size *= min(1, (height - 2 * margin) / needed)
            self.text(x, y, text, size, colour, bold=bold, turned=True)
        else:
            size = min(size, (height - 2 * margin) / len(text))
            with self.group(style="writing-mode:vertical-rl;text-orientation:upright"):
                self.text(x, y - 0.36 * size, text, size, colour, bold=bold)


@cache
def _path_form(commands: str) -> str:
    return "".join(command + "%.4g %.4g " * POINTS_TAKEN[command] for command in commands).rstrip()
