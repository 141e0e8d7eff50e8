"""The state that a run starts from: a new one, or the saved one if it really is the same run."""

import dataclasses
import hashlib
import sys
from functools import partial
from pathlib import Path
from typing import Any

import torch

from explorer import checkpoints
from explorer.checkpoints import Checkpoint
from explorer.checkpoints.files import weight_files
from explorer.checkpoints.record import read_record
from explorer.errors import Problem
from explorer.files.tables import Table
from explorer.model import Transformer
from explorer.training.data.corpus import read_examples
from explorer.training.data.earlier_readings import examples_as_saved
from explorer.training.loop.state import READING, Origin, State, fingerprint
from explorer.training.loop.trainer import Trainer
from explorer.training.recipes import RECIPES, usual_task
from explorer.training.recipes.recipe import Recipe
from explorer.training.request import TrainingRequest
from explorer.training.settings import ADJUSTABLE, SIZES, TASK_DEFAULTS, Settings, applies, flag


def print_notice(key: str, **values: object) -> None:
    print(Problem(key, **values), file=sys.stderr)


def task_of(request: TrainingRequest, saved: State | None) -> str:
    if saved and request.task not in (None, saved.task):
        raise Problem("other_run", folder=request.state, what="--task")
    if saved:
        return saved.task
    origin = request.start_from
    return request.task or usual_task(
        checkpoints.declared_tasks(origin) if origin and origin.is_dir() else {}
    )


def started(request: TrainingRequest, task: str, examples: Table) -> State:
    settings = Settings(**_asked_settings(request, task))
    origin = checkpoints.load_folder(request.start_from) if request.start_from else None
    if origin:
        settings = _with_sizes_of(origin, settings, request)
    start = RECIPES[task].begin(examples.rows, settings, origin)
    recipe: Recipe[Any, Any] = RECIPES[task](examples.rows, settings, start.tokenizer)
    model = recipe.untrained()
    model.load_state_dict(model.state_dict() | start.weights)

    earlier = read_record(origin.folder) if origin and start.whole else None
    first_step = earlier["points"][-1]["step"] if earlier else 0
    if earlier and origin and usual_task(origin.tasks) != task:
        earlier = earlier | {"loss": [], "points": []}  # they measured something else
    return State(
        task=task,
        settings=settings,
        fingerprint=fingerprint(examples.rows),
        reading=READING,
        tokenizer=start.tokenizer,
        origin=Origin(folder=str(origin.folder.resolve()), digest=_digest(origin.folder)) if origin else None,
        earlier=earlier,
        first_step=first_step,
        position=(0, 0),
        losses=[],
        progress=Trainer(model, settings, partial(recipe.loss, model)).progress(),
    )


def examples_of(request: TrainingRequest, task: str, saved: State | None) -> Table:
    """Return the file's rows. A resumed run reads them by its first rules, so its batches stay the same."""
    columns = RECIPES[task].columns
    if saved and saved.reading < READING:
        return examples_as_saved(request.examples, saved, len(columns))
    return read_examples(request.examples, columns, request.layout)


def resumed(request: TrainingRequest, saved: State, examples: Table) -> State:
    old = saved.settings
    differing = [
        name
        for name, value in _asked_settings(request, saved.task).items()
        if value != getattr(old, name) and not (saved.origin and name in SIZES)
    ]
    given = [name for name in differing if name in request.settings]
    conflicts = [flag(name) for name in given if name not in ADJUSTABLE]
    if saved.fingerprint != fingerprint(examples.rows):
        conflicts.append(examples.name)
    if not _same_origin(request, saved):
        conflicts.append("--from")
    if conflicts:
        raise Problem("other_run", folder=request.state, what=conflicts[0])
    if request.only_export:
        return saved

    step = saved.progress["step"]
    settings = dataclasses.replace(old, **{name: request.settings[name] for name in given})
    if step < settings.steps:
        print_notice("resuming", folder=request.state, step=step, steps=settings.steps)
        for name in given:
            print_notice(
                "setting_changed", flag=flag(name), old=getattr(old, name), new=getattr(settings, name)
            )
        return dataclasses.replace(saved, settings=settings)

    # No step is left, so the weights will be the old ones. An unfinished run may be cut short so.
    unmet = differing if step >= old.steps else [name for name in given if name != "steps"]
    if unmet:
        raise Problem("finished_run", folder=request.state, step=step, what=flag(unmet[0]))
    print_notice("not_training", folder=request.state, step=step)
    return dataclasses.replace(saved, settings=settings)


def teacher_of(request: TrainingRequest, state: State, device: torch.device) -> Transformer | None:
    if bool(request.teacher) != bool(state.settings.distilled):
        raise Problem("teacher_and_distilled")
    if request.teacher is None:
        return None
    teacher = checkpoints.load_folder(request.teacher)
    files = {request.teacher / name: data for name, data in state.tokenizer.items()}
    has_same_tokens = all(path.is_file() and path.read_bytes() == data for path, data in files.items())
    if not (isinstance(teacher.model, Transformer) and has_same_tokens):
        raise Problem("unlike_teacher", folder=request.teacher)
    return teacher.model.to(device)


def _asked_settings(request: TrainingRequest, task: str) -> dict[str, Any]:
    for name in request.settings:
        if not applies(name, task):
            raise Problem("not_for_task", flag=flag(name), task=task)
    return vars(Settings()) | TASK_DEFAULTS[task] | request.settings


def _with_sizes_of(origin: Checkpoint, settings: Settings, request: TrainingRequest) -> Settings:
    config = origin.model.config
    layers = max(config.encoder_layers, config.decoder_layers)
    sizes = {"layers": layers, "heads": config.heads, "d_model": config.d_model, "d_ffn": config.d_ffn}
    if ignored := [flag(name) for name, size in sizes.items() if request.settings.get(name, size) != size]:
        print_notice("sizes_kept", flags=", ".join(ignored))
    return dataclasses.replace(settings, **sizes)


def _same_origin(request: TrainingRequest, saved: State) -> bool:
    folder, origin = request.start_from, saved.origin
    if folder is None:
        return origin is None or request.only_export
    if origin is None:
        return False
    if not folder.is_dir():  # the state holds all that it needs of the model
        return origin["folder"] in (None, str(folder.resolve()))
    if origin["digest"] is None:
        return read_record(folder) == saved.earlier
    return _digest(folder) == origin["digest"]


def _digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in weight_files(folder))).hexdigest()
