"""One recipe for each task: what its examples are, and how they become a loss and a folder."""

from collections.abc import Mapping
from typing import Any

from explorer.training.recipes.continuing import Continue
from explorer.training.recipes.filling import Fill
from explorer.training.recipes.question import PROMPT, Question
from explorer.training.recipes.recipe import Recipe
from explorer.training.recipes.translate import Translate

RECIPES: dict[str, type[Recipe[Any, Any]]] = {
    recipe.task: recipe for recipe in (Translate, Question, Continue, Fill)
}


def usual_task(declared: Mapping[str, str]) -> str:
    """Return the task to train without --task: the model's own for our question models, GPT and BERT."""
    if declared.get(Question.task) == PROMPT:
        return Question.task
    return next((task for task in (Continue.task, Fill.task) if task in declared), Translate.task)
