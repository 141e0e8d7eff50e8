"""Which model a command opens."""

from typing import get_args

from explorer import checkpoints
from explorer.checkpoints import Checkpoint
from explorer.checkpoints.reader import TaskName
from explorer.errors import Problem
from explorer.tasks import TASKS


def load_for(task: str | None, model: str | None) -> Checkpoint:
    """The named model, which must know the task; or else the task's own. Without a task, any will do."""
    if task is None:
        return checkpoints.load(model)
    if task not in get_args(TaskName):
        raise Problem("unknown_task", task=task, tasks=", ".join(get_args(TaskName)))
    if model is None and task not in TASKS:
        raise Problem("task_needs_model", task=task)
    checkpoint = checkpoints.load(TASKS[task].default_model if model is None else model)
    if task not in checkpoint.tasks:
        raise Problem("lacks_task", name=checkpoint.name, task=task, tasks=", ".join(checkpoint.tasks))
    return checkpoint
