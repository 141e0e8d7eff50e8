"""What one screen holds. The page, the handout and the notebook each show it in their own way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict

from explorer.figures.base.chart import Chart
from explorer.figures.base.drawing import Drawing
from explorer.figures.base.tables import LazyTable
from explorer.figures.diagrams.carried import Load, Step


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


class Leg(NamedTuple):
    """The followed token's way through one stage."""

    before: Load
    steps: Sequence[Step]
    after: Load
    passed: int = 0  # whole layers that came before


How = Literal[
    "arrives",  # from the first of its origins that the screen before showed
    "becomes",  # a copy of its origin travels there, and turns into it
    "loops",  # the same, first across and then down
    "merges",  # copies of all its origins pile up there, each fading to its share
    "splits",  # out of its place in the origin's text
    "falls",  # its empty cells fall on a copy of its origin
    "waits",  # unseen, while its origins arrive from the screen before
]


@dataclass(frozen=True)
class Move:
    """One thing that moves when a screen appears. It is left out if its mark or origins are not on screen.

    A mark is a drawing's keyed group, or a part of a chart: `panel/0`, `panel/0/row/3` or `panel/0/label/3`.
    """

    mark: str
    how: How
    origins: list[str]
    beat: int | None = None  # the beats share the time equally; a move with none takes all of it
    shares: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Screen:
    title: str = ""
    text: str = ""
    hint: str = ""  # what to click, which paper leaves out
    summary: str = ""  # one line, which names only what the picture shows
    aside: str = ""  # numbers that the picture does not show
    note: str = ""
    chosen: bool = False  # the lesson picked this example for being clear, and the page says so
    formula: str = ""
    verdict: str = ""  # on an experiment's guess
    chart: Chart | None = None
    drawing: Drawing | None = None
    grid: Sequence[Sequence[str]] = ()  # a picture that is a table of words
    table: LazyTable | None = None  # the picture's numbers, with no window
    worked: Worked | None = None
    controls: Sequence[Control] = ()
    guesses: Sequence[Link] = ()
    keys: Mapping[str, str] = field(default_factory=dict)  # for a chart's parts, which cannot carry their own


class Content(TypedDict, total=False):
    """The fields of `Screen` that a screen's function gives."""

    title: str
    text: str
    hint: str
    summary: str
    aside: str
    note: str
    chosen: bool
    chart: Chart | None
    drawing: Drawing | None
    grid: Sequence[Sequence[str]]
    table: LazyTable
    worked: Worked | None
    controls: Sequence[Control]
    keys: Mapping[str, str]
