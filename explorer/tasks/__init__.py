"""What a model can be asked to do. A checkpoint declares which of these it knows."""

from explorer.checkpoints import Checkpoint
from explorer.tasks.question import QUESTION
from explorer.tasks.task import Example, Task, Typed
from explorer.tasks.translate import TRANSLATE

__all__ = ["QUESTION", "TASKS", "TRANSLATE", "Example", "Task", "Typed", "model_input"]

TASKS = {task.name: task for task in (TRANSLATE, QUESTION)}


def model_input(checkpoint: Checkpoint, text: str, question: str | None) -> str:
    """For commands and Python: the text as it is, or with a question, the prompt that the page would make."""
    return text if question is None else QUESTION.prompt(checkpoint, Typed(text, question))
