"""What `explorer.run` returns: a run that can also give the lesson's pictures and their numbers."""

from __future__ import annotations

import operator
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, SupportsIndex, cast

from explorer.errors import Problem
from explorer.figures.base.style import Display
from explorer.inference.any_shape import AnyRun
from explorer.inference.continuation import Continuation
from explorer.inference.filling import Filling
from explorer.inference.runs import Run
from explorer.lesson.navigation.stages import ATTENTION_STAGES, stages_of
from explorer.lesson.navigation.view import View
from explorer.lesson.scene import changes
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages import lesson_screen
from explorer.locales import LANGUAGES
from explorer.model.description import describe
from explorer.tasks import Task

if TYPE_CHECKING:
    from pandas import DataFrame

    from explorer.hosts.notebook.showing import ShownChart, ShownDrawing


class Illustrated:
    """What a run of any shape gains."""

    task: Task

    def figure(
        self,
        stage: str = "",
        part: str = "",
        *,
        layer: int = 0,
        head: int = 0,
        step: int = 0,
        token: int = 0,
        lang: str = "en",
    ) -> ShownChart | ShownDrawing:
        """The picture that the page shows at this stage: a Plotly figure, or a drawing with `.svg`.

        Both show in a notebook. With no stage, it is the attention by which the input is read.
        Positions count from 1, as on the page; 0 takes the page's default.
        """
        from explorer.hosts.notebook.showing import shown

        screen = self._screen(stage, part, lang, layer=layer, head=head, step=step, token=token)
        if (picture := screen.chart or screen.drawing) is None:
            raise Problem("only_a_table", name=part)
        return shown(picture, changes.mark(self._run, lang))

    def table(
        self,
        stage: str = "",
        part: str = "",
        *,
        layer: int = 0,
        head: int = 0,
        step: int = 0,
        token: int = 0,
        lang: str = "en",
    ) -> DataFrame:
        """That figure's numbers, with those that its window leaves out. Attention is queries by keys."""
        table = self._screen(stage, part, lang, layer=layer, head=head, step=step, token=token).table
        assert table
        return table().rename_axis(columns=changes.mark(self._run, lang) or None)

    @property
    def figures(self) -> dict[str, ShownChart | ShownDrawing]:
        """The opening picture of every stage, by its name."""
        return {name: self.figure(name) for name in stages_of(describe(self._run.model.config))}

    @property
    def _run(self) -> AnyRun:
        return cast(AnyRun, self)

    def _screen(self, stage: str, part: str, lang: str, **positions: int) -> Screen:
        if not self._run.steps:
            raise Problem("no_blank")
        model = describe(self._run.model.config)
        stages, stage = stages_of(model), ATTENTION_STAGES[model.reading][0] if stage == "" else stage
        _check_choice("stage", stage, tuple(stages))
        _check_choice("part", part or stages[stage].opening_part, stages[stage].parts)
        _check_choice("lang", lang, tuple(LANGUAGES))
        numbers = {name: str(_position(name, value)) for name, value in positions.items()}
        view = View.read({"stage": stage, "part": part or "", **numbers})
        return lesson_screen(StageScene.of(view, self.task, self._run, lang, Display()))


@dataclass(frozen=True, eq=False)
class Result(Illustrated, Run):
    task: Task = field(repr=False)


@dataclass(frozen=True, eq=False)
class ContinuationResult(Illustrated, Continuation):
    task: Task = field(repr=False)


@dataclass(frozen=True, eq=False)
class FillingResult(Illustrated, Filling):
    task: Task = field(repr=False)


AnyResult = Result | ContinuationResult | FillingResult
RESULTS: dict[type, type[AnyResult]] = {Run: Result, Continuation: ContinuationResult, Filling: FillingResult}


def illustrated(run: AnyRun, task: Task) -> AnyResult:
    return RESULTS[type(run)](**{one.name: getattr(run, one.name) for one in fields(run)}, task=task)


def _check_choice(argument: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise Problem("not_a_choice", argument=argument, value=_short(value), choices=", ".join(choices))


def _position(argument: str, value: object) -> int:
    """One past the end is clamped, as in a link. A negative one might mean "from the end"."""
    if value is None:
        return 0
    if not isinstance(value, SupportsIndex) or operator.index(value) < 0:
        raise Problem("not_a_position", argument=argument, value=_short(value))
    return operator.index(value)


def _short(value: object) -> str:
    return " ".join(repr(value).split())[:60]
