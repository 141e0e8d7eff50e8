"""Text boxes inside an experiment. A text that cannot be used leaves its box on screen, to be mended."""

from collections.abc import Iterator
from contextlib import contextmanager

from explorer.errors import Problem
from explorer.lesson import request
from explorer.lesson.experiments.bench.runs import rerun
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Field
from explorer.running import runs
from explorer.running.notices import notices
from explorer.running.runs import Run


class Unusable(Exception):
    def __init__(self, field: Field, problem: Problem) -> None:
        self.field, self.problem = field, problem


@contextmanager
def reading(field: Field) -> Iterator[None]:
    """A problem in here is the fault of this field's text."""
    try:
        yield
    except Problem as problem:
        raise Unusable(field, problem) from problem


def check_source(scene: Scene, text: str) -> None:
    runs.encode(scene.checkpoint.source, text, scene.checkpoint.generation.input_limit)
    request.check_readable(scene.checkpoint, text)


def second_text(scene: Scene, text: str) -> tuple[Field, Run]:
    """The box for a second sentence or passage, and the run on it."""
    field = Field(scene.say("ui.other"), "other", text)
    with reading(field):
        check_source(scene, text)
        return field, rerun(scene, text)


def target_field(scene: Scene) -> Field:
    """It holds the model's own output until the student types another."""
    target, checkpoint = scene.view.target.strip(), scene.checkpoint
    field = Field(scene.say("ui.target"), "target", target or scene.run.text)
    if target and scene.run.settings.target is None:
        with reading(field):
            runs.encode(checkpoint.target, target, checkpoint.generation.input_limit)
    return field


def misread(scene: Scene, field: Field) -> str:
    """Names the characters in a second text that the model cannot read."""
    if not scene.view.other.strip():
        return ""
    found = notices(scene.checkpoint, field.value, [scene.checkpoint.generation.end_id])
    messages = " ".join(notice.message(scene.voice.lang) for notice in found)
    return messages and scene.say("bench.about", field=field.label, message=messages)
