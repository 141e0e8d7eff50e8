"""One recipe for each task: what its examples are, and how they become a loss and a folder."""

from typing import Any

from explorer.training.recipes.recipe import Recipe
from explorer.training.recipes.translate import Translate

RECIPES: dict[str, type[Recipe[Any, Any]]] = {"translate": Translate}
