"""What a screen is made from: what was run, where we are, and what is said."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Unpack

from explorer.checkpoints import Checkpoint
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import Display
from explorer.inference.any_shape import AnyRun
from explorer.inference.engine import Engine
from explorer.inference.parameters import Parameters
from explorer.lesson.navigation.links import links
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.screen import Content, Screen
from explorer.lesson.wording.voice import Voice
from explorer.model import Config, Head, Part
from explorer.model.description import Description, describe
from explorer.tasks import Task


@dataclass(frozen=True)
class Scene:
    engine: Engine
    view: View
    task: Task
    run: AnyRun
    place: Place
    voice: Voice
    display: Display

    @property
    def checkpoint(self) -> Checkpoint:
        return self.run.checkpoint

    @property
    def config(self) -> Config:
        return self.checkpoint.config

    @property
    def parameters(self) -> Parameters:
        return self.engine.parameters(self.checkpoint)

    @cached_property
    def model(self) -> Description:
        return describe(self.config)

    def is_off(self, part: Part | Head) -> bool:
        return part in self.run.settings.off

    def say(self, key: str, /, **values: object) -> str:
        return self.voice.say(key, **values)

    def or_nothing(self, output: str) -> str:
        """Return the output, or words that say that it is empty."""
        return output if output.strip() else self.say("label.no_text")

    def numbered(self, name: Literal["layer", "head"], count: int, marked: int | None = None) -> Axis:
        labels = [self.say(f"label.{name}_n", n=n + 1) for n in range(count)]
        return Axis(labels, links=links(name, count), marked=marked)

    def screen(self, values: Mapping[str, object], **content: Unpack[Content]) -> Screen:
        """Return a screen, with the language file's words for each role that `content` leaves open."""
        for role in ("title", "text", "hint", "summary", "aside", "note"):
            if role not in content:
                content[role] = self.voice.caption(role, **values)
        return Screen(**content)
