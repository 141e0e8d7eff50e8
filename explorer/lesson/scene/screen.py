"""What one screen holds. The page, the handout and the notebook each show it in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from explorer.figures.base.chart import Chart
from explorer.figures.base.drawing import Drawing
from explorer.figures.base.tables import LazyTable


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
    is_passage: bool = False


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


class Progress(NamedTuple):
    """Where Back and Next lead, and the count between them."""

    back: str | None
    next: str | None
    number: int
    total: int


@dataclass(frozen=True)
class Screen:
    title: str = ""
    text: str = ""
    hint: str = ""  # what to click, which paper leaves out
    summary: str = ""  # one line, which names only what the picture shows
    aside: str = ""  # numbers that the picture does not show
    note: str = ""
    formula: str = ""
    verdict: str = ""  # on an experiment's guess
    chart: Chart | None = None
    drawing: Drawing | None = None
    grid: Sequence[Sequence[str]] = ()  # a picture that is a table of words
    table: LazyTable | None = None  # the picture's numbers, with no window
    worked: Worked | None = None
    controls: Sequence[Control] = ()
    guesses: Sequence[Link] = ()


class Content(TypedDict, total=False):
    """The fields of `Screen` that a screen's function gives."""

    title: str
    text: str
    hint: str
    summary: str
    aside: str
    note: str
    chart: Chart | None
    drawing: Drawing | None
    grid: Sequence[Sequence[str]]
    table: LazyTable
    worked: Worked | None
    controls: Sequence[Control]
