"""What one screen holds. The page, the handout and the notebook each show it in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from explorer.figures.chart import Chart
from explorer.figures.drawing import Drawing
from explorer.figures.style import Rows


class Link(NamedTuple):
    label: str
    go: str
    current: bool = False


class Buttons(NamedTuple):
    label: str
    options: Sequence[Link]


class Menu(NamedTuple):
    label: str
    options: Sequence[Link]


class Field(NamedTuple):
    label: str
    name: str
    value: str


class Slider(NamedTuple):
    label: str
    name: str
    value: float
    low: float
    high: float
    step: float = 1
    shown: str = ""


Control = Buttons | Menu | Field | Slider


class Worked(NamedTuple):
    """The arithmetic behind one value of the picture."""

    title: str
    lines: Sequence[tuple[str, str]]  # what is done, and the numbers
    opens: str  # the link that shows it
    shown: bool
    controls: Sequence[Control] = ()  # choose another value without a mouse


@dataclass(frozen=True)
class Screen:
    title: str
    text: str
    summary: str = ""  # one line, computed from the picture's numbers
    formula: str = ""
    aside: str = ""  # numbers that the picture does not show
    note: str = ""
    chart: Chart | None = None
    drawing: Drawing | None = None
    table: Rows | None = None
    worked: Worked | None = None
    controls: Sequence[Control] = ()
    guesses: Sequence[Link] = ()

    @property
    def rows(self) -> Rows:
        return (
            [row for picture in (self.chart, self.drawing) if picture for row in picture.rows]
            or self.table
            or []
        )
