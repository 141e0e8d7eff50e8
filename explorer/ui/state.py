"""Everything known about the page that is being drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from explorer.errors import Problem
from explorer.figures.drawing import Chip
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Screen
from explorer.lesson.view import View
from explorer.ui.server import Server
from explorer.ui.shelf import Entry


@dataclass(frozen=True)
class Page:
    server: Server
    entry: Entry
    view: View
    lang: str
    scene: Scene | None = None
    screen: Screen | None = None
    problem: Problem | None = None  # shown instead of a screen
    notices: tuple[Problem, ...] = ()
    original: Sequence[Chip] = ()  # the unchanged model's output, dashed where this run lacks it

    @property
    def presenting(self) -> bool:
        """Not while the text must be corrected, since the presenter view hides the text box."""
        return bool(self.view.present and (self.screen or (self.view.experiment and not self.problem)))

    @property
    def flags(self) -> dict[str, Any]:
        """What the style sheet and the script need to know."""
        screen = self.screen
        return {
            "lang": self.lang,
            "theme": self.view.theme if self.view.theme in ("light", "dark") else "",
            "present": self.presenting,
            "chartHeight": screen.chart.phone_height if screen and screen.chart else 0,
            "polling": self.entry.received is not None,
        }
