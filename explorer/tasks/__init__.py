"""What a model can be asked to do. A checkpoint declares which of these it knows."""

from explorer.checkpoints import Checkpoint
from explorer.tasks.continuing import CHAT, CONTINUE
from explorer.tasks.filling import FILL
from explorer.tasks.question import QUESTION
from explorer.tasks.readable import check_readable
from explorer.tasks.task import Example, Task, Typed
from explorer.tasks.toys import TOYS
from explorer.tasks.translate import TRANSLATE

__all__ = [
    "ALL_TASKS", "CHAT", "CONTINUE", "FILL", "QUESTION", "TASKS", "TRANSLATE",
    "Example", "Task", "Typed", "model_input", "task_for",
]  # fmt: skip

TASKS = {task.name: task for task in (TRANSLATE, QUESTION, CONTINUE, FILL, CHAT)}
ALL_TASKS = TASKS | TOYS  # menus and `--task` leave the toys out
BY_SHAPE = {task.shape: task for task in (TRANSLATE, CONTINUE, FILL)}


def task_for(checkpoint: Checkpoint, question: str | None) -> Task:
    """Return the task for a command or a Python call, where the user names none."""
    if question is not None:
        return QUESTION
    return next((TOYS[name] for name in checkpoint.tasks if name in TOYS), BY_SHAPE[checkpoint.shape])


def model_input(checkpoint: Checkpoint, text: str, question: str | None) -> str:
    """Return what the model reads for a command or a Python call: the text, with its blanks or prompt."""
    task = task_for(checkpoint, question)
    if question is not None:
        check_readable(checkpoint, Typed(text, question))
    return task.prompt(checkpoint, Typed(text, question or "")) if task in (QUESTION, FILL) else text
