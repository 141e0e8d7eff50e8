from argparse import Namespace
from dataclasses import replace

from explorer import checkpoints
from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.files.tables import Layout
from explorer.model.description import Shape
from explorer.training.data.batches import LONGEST
from explorer.training.data.corpus import read_examples
from explorer.training.recipes import RECIPES, usual_task


def main(arguments: Namespace) -> None:
    checkpoint = checkpoints.load(arguments.model, checkpoints.Budget(arguments.memory))
    task = arguments.task or usual_task(checkpoint.tasks)
    # T5 declares no translation, but translates when each sentence says so.
    translates = task == "translate" and checkpoint.shape is Shape.ENCODER_DECODER
    if not translates and task not in checkpoint.tasks:
        raise Problem(f"cannot_{task}", name=checkpoint.name)
    if arguments.variants and task != "translate":
        raise Problem("not_for_task", flag="--variants", task=task)
    if translates:
        checkpoint = _taking_long_sentences(checkpoint)
    recipe = RECIPES[task]
    examples = read_examples(arguments.examples, recipe.columns, Layout(arguments.columns, arguments.header))
    for row in recipe.report(checkpoint, recipe.to_score(checkpoint, examples), arguments.variants):
        print(*row, sep="\t", flush=True)


def _taking_long_sentences(checkpoint: Checkpoint) -> Checkpoint:
    """Return the checkpoint with a higher input limit, so that a score counts what it does badly too."""
    limit = max(checkpoint.generation.input_limit, LONGEST)
    return replace(checkpoint, generation=replace(checkpoint.generation, input_limit=limit))
