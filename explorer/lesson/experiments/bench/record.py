"""Everything that the page needs to know about one experiment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.lesson.changes import Kind
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.stages import StageName
from explorer.model import Part
from explorer.model.description import Side
from explorer.running import switches
from explorer.tasks import TRANSLATE, Task, Typed

Picker = Literal["layer", "head", "token", "step"]
MODEL_CHANGES = frozenset({Kind.OFF, Kind.UNTRAINED})
ALL_CHANGES = frozenset(Kind)


class Positions(NamedTuple):
    """As in a link: they count from 1, and 0 leaves the choice to the lesson."""

    layer: int = 0
    token: int = 0
    step: int = 0


class Guesses(NamedTuple):
    """Each is worded under `guess.<name>` in the experiment's part of the language files."""

    offered: tuple[str, ...]
    usual: str


class Finding(NamedTuple):
    """A prepared experiment's screen, and the guess that its runs bear out, if any does."""

    screen: Screen
    outcome: str | None


@dataclass(frozen=True)
class Experiment:
    name: str
    order: int
    show: Callable[[Scene], Screen | Finding]  # the scene's run has only the changes that it honours
    guesses: Guesses | None = None
    stages: tuple[StageName, ...] = ()  # whose "What if?" button leads here
    honours: frozenset[Kind] = MODEL_CHANGES
    compares: frozenset[Part] = frozenset()  # the parts that it shows both on and off
    requires: Callable[[Checkpoint], Problem | None] = lambda _: None
    task: Task | None = None
    sentence: str = ""  # to translate, until the student types one
    side: Side = "decoder"
    pickers: frozenset[Picker] = frozenset()
    last_layer: bool = False
    opens_at: Callable[[Scene], Positions] | None = None  # measured, for those that the link leaves unnamed
    prefaces: tuple["Experiment", ...] = ()  # screens that come before the guess

    @property
    def prepared(self) -> bool:
        return self.guesses is not None

    def example(self, task: Task, family: str) -> Typed | None:
        """A family with examples of its own could not read this one."""
        applies = task is TRANSLATE and task.examples(family) == task.examples("")
        return Typed(self.sentence) if self.sentence and applies else None

    def why_not(self, checkpoint: Checkpoint) -> Problem | None:
        missing = (switches.why_not(part, checkpoint.model.config) for part in sorted(self.compares))
        return next(filter(None, missing), None) or self.requires(checkpoint.trained or checkpoint)
