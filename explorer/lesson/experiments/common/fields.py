"""Text boxes inside an experiment. A text that cannot be used leaves its box on screen, to be mended."""

from collections.abc import Iterator
from contextlib import contextmanager

from explorer.errors import Problem
from explorer.inference import runs
from explorer.inference.any_shape import AnyRun
from explorer.inference.notices import notices
from explorer.lesson.experiments.common.runs import rerun
from explorer.lesson.scene import request
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Field
from explorer.tasks.furigana import furigana_notices, without_furigana


class Unusable(Exception):
    def __init__(self, field: Field, problem: Problem) -> None:
        self.field, self.problem = field, problem


@contextmanager
def reading(field: Field) -> Iterator[None]:
    """Blame this field's text for any problem that is raised meanwhile."""
    try:
        yield
    except Problem as problem:
        raise Unusable(field, problem) from problem


def check_source(scene: Scene, text: str) -> None:
    runs.encode(scene.checkpoint.source, text, scene.checkpoint.generation.input_limit)
    request.check_readable(scene.checkpoint, text)


def second_text(scene: Scene, text: str) -> tuple[Field, AnyRun]:
    """Return the box for a second sentence or passage, and the run on it."""
    field = Field(scene.say("ui.other"), "other", text, is_passage=len(scene.task.fields) > 1)
    with reading(field):
        check_source(scene, text)
        if not (run := rerun(scene, text)).steps:
            raise Problem("no_blank")
        return field, run


def target_field(scene: Scene) -> Field:
    """Return the target's box, which holds the model's own output until the student types another."""
    target, checkpoint = scene.view.run.target.strip(), scene.checkpoint
    field = Field(scene.say("ui.target"), "target", target or scene.run.text.strip())
    if target and scene.run.settings.target is None:
        with reading(field):
            request.checked_target(checkpoint, scene.run.source_text, target)
    return field


def misread(scene: Scene, field: Field) -> str:
    """Return a sentence that names the characters in a second text that the model cannot read."""
    if not scene.view.experiment.other.strip():
        return ""
    text = scene.task.cleaned(without_furigana(field.value))
    found = furigana_notices(field.value)
    found += notices(scene.checkpoint, text, [scene.checkpoint.generation.end_id])
    messages = " ".join(notice.message(scene.voice.lang) for notice in found)
    return messages and scene.say("experiments.about", field=field.label, message=messages)
