"""A model as it stood after some updates."""

import operator
import random
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from statistics import fmean

from explorer.checkpoints import Checkpoint
from explorer.checkpoints.generation import Generation
from explorer.inference.batch import generate_all
from explorer.inference.lab.plan import Plan
from explorer.model import Transformer
from explorer.tasks.toys import Toy
from explorer.training.data.batches import END_ID, PAD_ID, START_ID, UNKNOWN_ID
from explorer.training.export.marian import write_marian
from explorer.training.lab.symbols import sentencepiece_file, tokenizer_for
from explorer.training.loop.trainer import Weights

# `transformers` would run the model with every part on. Its Auto classes refuse an unknown type;
# MarianMTModel only warns of that, but refuses a name for the weights that is no weights file.
NOT_FOR_OTHERS = {
    "model_type": "marian_ablated",
    "transformers_weights": "none, since transformers cannot leave out the parts in left_out",
}


@dataclass(frozen=True, eq=False)
class Moment:
    plan: Plan
    step: int  # updates so far
    loss: float  # the mean over the updates since the moment before
    accuracy: float  # the share of unseen inputs whose whole output, generated step by step, is right
    weights: Weights = field(repr=False)

    @classmethod
    def of(cls, plan: Plan, step: int, loss: float, model: Transformer) -> "Moment":
        """In half precision, as it is saved, so that a saved model gives the very numbers that were shown."""
        weights = {name: tensor.half() for name, tensor in model.state_dict().items()}
        sources, answers = _exam(plan.toy)
        outputs = generate_all(_checkpoint(plan, weights), sources, limit=max(map(len, answers)))
        return cls(plan, step, loss, fmean(map(operator.eq, outputs, answers)), weights)

    @property
    def checkpoint(self) -> Checkpoint:
        return _recent_checkpoint(self)

    @cached_property
    def size(self) -> int:
        return sum(tensor.nbytes for tensor in self.weights.values())

    def write(self, folder: Path) -> None:
        """As a Marian folder that names its task. With parts left out, only this program opens it."""
        toy = self.plan.toy
        tokenizer = dict.fromkeys(("source.spm", "target.spm"), sentencepiece_file(toy))
        declared: dict[str, object] = {
            "task_specific_params": {"toy": {"name": toy.name}},
            "left_out": sorted(self.plan.off),
        }
        if self.plan.off:
            declared |= NOT_FOR_OTHERS
        write_marian(folder, self.plan.config, self.weights, tokenizer, declared, toy.longest)


@cache
def unseen_inputs(toy: Toy) -> tuple[str, ...]:
    """The same for every run. The task's examples come first."""
    found, rng = (
        dict.fromkeys(example.typed.text for example in toy.examples().values()),
        random.Random("unseen"),
    )
    while len(found) < toy.unseen:
        found[toy.draw(rng)] = None
    return tuple(found)


@cache
def _exam(toy: Toy) -> tuple[list[list[int]], list[list[int]]]:
    tokenizer, texts = tokenizer_for(toy), unseen_inputs(toy)
    answers = (toy.answer(tokenizer, text) or "" for text in texts)
    return list(map(tokenizer.encode, texts)), list(map(tokenizer.encode, answers))


@lru_cache(maxsize=32)
def _recent_checkpoint(moment: Moment) -> Checkpoint:
    return _checkpoint(moment.plan, moment.weights)


def _checkpoint(plan: Plan, weights: Weights) -> Checkpoint:
    toy, model = plan.toy, Transformer(plan.config)
    model.tie_weights()
    model.load_state_dict(weights)
    return Checkpoint(
        name=plan.model_name,
        folder=Path(plan.model_name),  # where it might be saved
        family="marian",
        model=model.requires_grad_(False),
        source=tokenizer_for(toy),
        target=tokenizer_for(toy),
        generation=Generation(START_ID, END_ID, (UNKNOWN_ID, PAD_ID, START_ID), toy.longest, toy.longest),
        tasks={toy.name: "{text}"},
        left_out=plan.off,
    )
