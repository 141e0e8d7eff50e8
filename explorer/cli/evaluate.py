from argparse import Namespace

from explorer import checkpoints
from explorer.errors import Problem
from explorer.training.corpus import read_examples
from explorer.training.recipes import RECIPES


def main(arguments: Namespace) -> None:
    checkpoint = checkpoints.load(arguments.model)
    task = arguments.task or "translate"
    if arguments.variants and task != "translate":
        raise Problem("not_for_task", flag="--variants", task=task)
    recipe = RECIPES[task]
    examples = read_examples(arguments.examples, recipe.columns)
    recipe.check(checkpoint, examples)
    for row in recipe.report(checkpoint, examples.rows, arguments.variants):
        print(*row, sep="\t", flush=True)
