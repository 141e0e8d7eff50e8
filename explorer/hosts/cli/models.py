"""Which model a command opens."""

from explorer import checkpoints
from explorer.checkpoints import Budget, Checkpoint
from explorer.errors import Problem
from explorer.hosts.server.settings import MEMORY
from explorer.tasks import QUESTION, TASKS, Typed


def load_for(
    task: str | None, model: str | None, typed: Typed | None = None, memory: float = MEMORY
) -> Checkpoint:
    """The named model, which must know the task if one is given; or else the task's own for that text."""
    if task is None:
        return checkpoints.load(model, Budget(memory))
    if task not in TASKS:
        raise Problem("unknown_task", task=task, tasks=", ".join(TASKS))
    name = TASKS[task].model_for(typed or Typed("")) if model is None else model
    checkpoint = checkpoints.load(name, Budget(memory))
    if task not in checkpoint.tasks:
        raise Problem("lacks_task", name=checkpoint.name, task=task, tasks=", ".join(checkpoint.tasks))
    return TASKS[task].framed(checkpoint)


def load_to_read(text: str, question: str | None, model: str | None, memory: float = MEMORY) -> Checkpoint:
    if question is None:
        return load_for(None, model, memory=memory)
    return load_for(QUESTION.name, model, Typed(text, question), memory)
