"""One recipe for each task: what its examples are, and how they become a loss and a folder."""

from collections.abc import Mapping
from typing import Any

from explorer.training.recipes.question import PROMPT, Question
from explorer.training.recipes.recipe import Recipe
from explorer.training.recipes.translate import Translate

RECIPES: dict[str, type[Recipe[Any, Any]]] = {recipe.task: recipe for recipe in (Translate, Question)}


def usual_task(declared: Mapping[str, str]) -> str:
    """Without --task: a question model that `train` made keeps its task, and any other model translates."""
    return Question.task if declared.get(Question.task) == PROMPT else Translate.task
