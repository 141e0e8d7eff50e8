"""From a view to the run that it asks for."""

import dataclasses
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from explorer.checkpoints import Checkpoint, record
from explorer.errors import Problem
from explorer.lesson.view import View
from explorer.model.description import Shape, describe
from explorer.model.untrained import untrained
from explorer.running import runs, switches
from explorer.running.decoding import GREEDY, Sampling
from explorer.running.runs import Run, Settings
from explorer.running.workshop import shared
from explorer.tasks import QUESTION, TASKS, TRANSLATE, Task, Typed

QUICK_WORK = 1.2e9  # tokens × parameters × beams; more than this takes the slow lane


class Request(NamedTuple):
    checkpoint: Checkpoint
    text: str  # the model's whole input
    settings: Settings


def task_of(view: View) -> Task:
    return TASKS.get(view.task) or (TRANSLATE if view.question is None else QUESTION)


def typed(view: View, family: str, example: Typed | None = None) -> Typed:
    """What stands in the text boxes: the visitor's words, or else an example."""
    if view.text is not None:
        return Typed(view.text, view.question or "")
    example = example or next(iter(task_of(view).examples(family).values())).typed
    return example if view.question is None else example._replace(question=view.question)


def requested(view: View, checkpoint: Checkpoint, words: Typed) -> Request:
    check_has_lesson(checkpoint)
    if max(map(len, words)) > runs.LONGEST_TEXT:
        raise Problem("far_too_long", limit=checkpoint.generation.input_limit, characters=runs.LONGEST_TEXT)
    for text in words:
        check_readable(checkpoint, text)
    task, config = task_of(view), checkpoint.model.config
    text = task.prompt(checkpoint, words)
    prefix = tuple(int(number) for number in re.findall(r"[0-9]{1,7}", view.prefix)[:256])
    settings = dataclasses.replace(
        plain_settings(task, checkpoint, text),
        off=frozenset(part for part in named_parts(view) if not switches.why_not(part, config)),
        target=_target(view, checkpoint),
        prefix=prefix if all(token < config.target_vocab for token in prefix) else (),
        sampling=sampling(view) if view.seed else GREEDY,
    )
    return Request(before_training(checkpoint) if view.untrained else checkpoint, text, settings)


def _target(view: View, checkpoint: Checkpoint) -> str | None:
    try:
        runs.encode(checkpoint.target, view.target, checkpoint.generation.input_limit)
    except Problem as problem:
        if problem.key == "empty" or view.experiment:  # there, the target's own box says what is wrong
            return None
        raise
    return view.target


def check_has_lesson(checkpoint: Checkpoint) -> None:
    if describe(checkpoint.model.config).shape != Shape.ENCODER_DECODER:
        raise Problem("no_lesson", name=checkpoint.name)


def check_readable(checkpoint: Checkpoint, text: str) -> None:
    """A quoted foreign word only earns a notice. A text is refused when most of it would be lost."""
    tokenizer = checkpoint.source
    lost = [
        letter
        for letter in tokenizer.foreign_letters(text)
        if tokenizer.unknown_id in tokenizer.encode(letter)
    ]
    if QUESTION.name in checkpoint.tasks and 2 * len(lost) > sum(map(str.isalpha, text)):
        raise Problem("cannot_read", letters="".join(dict.fromkeys(lost))[:8])


def named_parts(view: View) -> switches.Off:
    """Names that mean nothing are dropped quietly."""
    parts = set()
    for name in view.off.split(",")[:500]:
        with suppress(Problem):
            parts.add(switches.parse_one(name.strip()))
    return frozenset(parts)


def plain_settings(task: Task, checkpoint: Checkpoint, text: str) -> Settings:
    source = runs.encode(checkpoint.source, text, checkpoint.generation.input_limit)
    return Settings(max_tokens=task.longest_output(len(source)))


def sampling(view: View) -> Sampling:
    return Sampling(view.temperature, view.top_k, view.top_p, view.seed)


def shared_run(checkpoint: Checkpoint, text: str, settings: Settings) -> Run:
    source = runs.encode(checkpoint.source, text, checkpoint.generation.input_limit)
    work = 2 * len(source) * checkpoint.parameter_count * settings.beams * (3 if settings.off else 1)
    return shared(
        (checkpoint, text, settings), lambda: runs.run(checkpoint, text, settings), slow=work > QUICK_WORK
    )


def plain_run(task: Task, run: Run) -> Run:
    """The trained model on the same text, with nothing changed."""
    checkpoint = run.checkpoint.trained or run.checkpoint
    return shared_run(checkpoint, run.source_text, plain_settings(task, checkpoint, run.source_text))


@lru_cache(maxsize=4)
def training_record(checkpoint: Checkpoint) -> record.Record | None:
    return record.read_record(checkpoint.folder)


@lru_cache(maxsize=2)
def before_training(checkpoint: Checkpoint) -> Checkpoint:
    """The random weights that training began with. Only a model with a record has them."""
    if (history := training_record(checkpoint)) is None:
        return checkpoint
    return dataclasses.replace(
        checkpoint,
        trained=checkpoint,
        model=untrained(checkpoint.model.config, history["seed"]).requires_grad_(False),
    )
