"""Taking a snapshot of a model that is learning, with its score on unseen inputs; and saving one."""

import operator
import random
import shutil
import tempfile
from functools import cache
from pathlib import Path
from statistics import fmean

import torch
from safetensors import SafetensorError

from explorer.inference.batch import generate_all
from explorer.inference.lab.plan import Plan
from explorer.inference.lab.snapshot import Snapshot, toy_checkpoint
from explorer.model import Transformer
from explorer.tasks.toys import Toy
from explorer.training.export.marian import write_marian
from explorer.training.lab.symbols import sentencepiece_file, tokenizer_for

# `transformers` would run the model with every part on. Its Auto classes refuse an unknown type;
# MarianMTModel only warns of that, but refuses a name for the weights that is no weights file.
NOT_FOR_OTHERS = {
    "model_type": "marian_ablated",
    "transformers_weights": "none, since transformers cannot leave out the parts in left_out",
}


def snapshot_of(plan: Plan, step: int, loss: float, model: Transformer) -> Snapshot:
    """Return the model in half precision, as it is saved, so that a saved one gives the numbers shown."""
    weights = {name: tensor.half().numpy() for name, tensor in model.state_dict().items()}
    tokenizer, (sources, answers) = tokenizer_for(plan.toy), _unseen_ids(plan.toy)
    outputs = generate_all(toy_checkpoint(plan, weights, tokenizer), sources, limit=max(map(len, answers)))
    return Snapshot(plan, step, loss, fmean(map(operator.eq, outputs, answers)), weights, tokenizer)


def write_snapshot(snapshot: Snapshot, folder: Path) -> None:
    """Write a Marian folder that names its task. With parts left out, only this program opens it."""
    plan = snapshot.plan
    tokenizer = dict.fromkeys(("source.spm", "target.spm"), sentencepiece_file(plan.toy))
    declared: dict[str, object] = {
        "task_specific_params": {"toy": {"name": plan.toy.name}},
        "left_out": sorted(plan.off),
    }
    if plan.off:
        declared |= NOT_FOR_OTHERS
    weights = {name: torch.from_numpy(array) for name, array in snapshot.weights.items()}
    write_marian(folder, plan.config, weights, tokenizer, declared, plan.toy.longest)


def zipped_snapshot(snapshot: Snapshot) -> bytes:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, snapshot.plan.model_name)
        folder.mkdir()
        try:
            write_snapshot(snapshot, folder)
        except SafetensorError as error:  # it wraps the system's error
            raise OSError(str(error)) from error
        return Path(shutil.make_archive(str(folder), "zip", temporary, folder.name)).read_bytes()


@cache
def unseen_inputs(toy: Toy) -> tuple[str, ...]:
    """Return the inputs that no run is trained on. The task's examples come first."""
    found = dict.fromkeys(example.typed.text for example in toy.examples().values())
    rng = random.Random("unseen")
    while len(found) < toy.unseen:
        found[toy.draw(rng)] = None
    return tuple(found)


@cache
def _unseen_ids(toy: Toy) -> tuple[list[list[int]], list[list[int]]]:
    tokenizer, texts = tokenizer_for(toy), unseen_inputs(toy)
    answers = (toy.answer(tokenizer, text) or "" for text in texts)
    return list(map(tokenizer.encode, texts)), list(map(tokenizer.encode, answers))
