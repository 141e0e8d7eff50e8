"""From a view to the run that it asks for."""

import dataclasses
import re
from contextlib import suppress
from functools import lru_cache

from explorer.checkpoints import Checkpoint, record
from explorer.errors import Problem
from explorer.lesson.examples import Example, examples
from explorer.lesson.view import View
from explorer.model.untrained import untrained
from explorer.running import runs, switches
from explorer.running.decoding import GREEDY, Sampling
from explorer.running.runs import Run, Settings
from explorer.running.workshop import shared
from explorer.tasks import question as questions

QUICK_WORK = 1.2e9  # tokens × parameters × beams; more than this takes the slow lane


def asks_question(view: View) -> bool:
    return (
        view.task == "question"
        or (not view.task and view.question is not None)
        or view.experiment == "passage"
    )


def example_group(view: View, family: str) -> str:
    return "question" if asks_question(view) else "t5" if family == "t5" else "translate"


def typed(view: View, family: str) -> Example:
    """What stands in the text boxes: the visitor's words, or else an example."""
    group = example_group(view, family)
    example = next(iter(examples(group).values()))
    if group == "translate":
        example = examples("experiment").get(view.experiment, example)
    if view.text is None:
        return Example(example.text, example.question if view.question is None else view.question)
    return Example(view.text, view.question or "")


def model_input(view: View, checkpoint: Checkpoint) -> str:
    text, question, _ = typed(view, checkpoint.family)
    if max(len(text), len(question or ""), len(view.other)) > runs.LONGEST_TEXT:
        raise Problem("far_too_long", limit=checkpoint.generation.input_limit, characters=runs.LONGEST_TEXT)
    if checkpoint.family == "t5":
        questions.check_readable(checkpoint, text)
        questions.check_readable(checkpoint, question or "")
    return questions.prompt(checkpoint, text, question or "") if asks_question(view) else text


def named_parts(view: View) -> switches.Off:
    """Names that mean nothing are dropped quietly."""
    parts = set()
    for name in view.off.split(",")[:500]:
        with suppress(Problem):
            parts.add(switches.parse_one(name.strip()))
    return frozenset(parts)


def plain_settings(view: View, checkpoint: Checkpoint, text: str) -> Settings:
    """An output much longer than its source is a loop, which nobody needs to see to the end."""
    source = runs.encode(checkpoint.source, text, checkpoint.generation.input_limit)
    return Settings(max_tokens=questions.ANSWER_TOKENS if asks_question(view) else 2 * len(source) + 16)


def sampling(view: View) -> Sampling:
    return Sampling(view.temperature, view.top_k, view.top_p, view.seed)


def requested_run(view: View, checkpoint: Checkpoint) -> Run:
    text, config = model_input(view, checkpoint), checkpoint.model.config
    prefix = tuple(int(number) for number in re.findall(r"[0-9]{1,7}", view.prefix)[:256])
    settings = dataclasses.replace(
        plain_settings(view, checkpoint, text),
        off=frozenset(part for part in named_parts(view) if not switches.why_not(part, config)),
        target=view.target if view.target.strip() else None,
        prefix=prefix if all(token < config.target_vocab for token in prefix) else (),
        sampling=sampling(view) if view.seed else GREEDY,
    )
    return shared_run(before_training(checkpoint) if view.untrained else checkpoint, text, settings)


def shared_run(checkpoint: Checkpoint, text: str, settings: Settings) -> Run:
    source = runs.encode(checkpoint.source, text, checkpoint.generation.input_limit)
    work = 2 * len(source) * checkpoint.parameter_count * settings.beams * (3 if settings.off else 1)
    return shared(
        (checkpoint, text, settings), lambda: runs.run(checkpoint, text, settings), slow=work > QUICK_WORK
    )


def has_record(checkpoint: Checkpoint) -> bool:
    return (checkpoint.folder / record.FILE).exists()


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
