"""`python -m supplement.tiny FOLDER` trains the model that can be worked out by hand.

At width 4, learning takes some luck. So seeds are tried in turn, until one reverses every input
with parameters of just one decimal.
"""

import argparse
import copy
import dataclasses
from itertools import count, product
from pathlib import Path

import torch

import explorer
from explorer.hosts.notebook.learned import Learned
from explorer.inference.lab.plan import Plan
from explorer.inference.lab.snapshot import Snapshot
from explorer.model import Transformer
from explorer.tasks.toys import LETTERS
from explorer.training.lab.learning import SCHEDULE, batch_of, learning
from explorer.training.lab.snapshots import snapshot_of, unseen_inputs
from explorer.training.loop.loss import pair_loss

EVERY_INPUT = ["".join(letters) for letters in product(LETTERS.symbols, repeat=4)]
FIRST = dataclasses.replace(SCHEDULE, steps=1200, learning_rate=0.02)
ROUNDING = dataclasses.replace(SCHEDULE, steps=1200, learning_rate=0.01, decay=1.0, weight_decay=0.2)
LEAST_SURE = 0.8  # so that rounding on paper never changes a choice


def with_one_decimal(snapshot: Snapshot) -> Snapshot:
    """Return the model trained on, with parameters of one decimal. Gradients move the unrounded ones."""
    rounded = copy.deepcopy(snapshot.checkpoint.model).requires_grad_()
    assert isinstance(rounded, Transformer)
    exact = [parameter.detach().clone() for parameter in rounded.parameters()]
    optimiser = torch.optim.AdamW(
        exact, weight_decay=ROUNDING.weight_decay, fused=True
    )  # keeps numbers small
    batch = batch_of(LETTERS, [text for text in EVERY_INPUT if text not in unseen_inputs(LETTERS)])
    for step in range(ROUNDING.steps):
        loss, cross_entropy = pair_loss(rounded, ROUNDING, batch, torch.Generator())
        for one, gradient in zip(exact, torch.autograd.grad(loss, list(rounded.parameters())), strict=True):
            one.grad = gradient
        torch.nn.utils.clip_grad_norm_(exact, 1.0)
        optimiser.param_groups[0]["lr"] = ROUNDING.rate(step)
        optimiser.step()
        for parameter, one in zip(rounded.parameters(), exact, strict=True):
            parameter.data = one.round(decimals=1)
    return snapshot_of(snapshot.plan, snapshot.step + ROUNDING.steps, cross_entropy / batch.tokens, rounded)


def solves_all(snapshot: Snapshot) -> bool:
    runs = (explorer.run(snapshot.checkpoint, text).run for text in EVERY_INPUT)
    return all(
        run.text == run.source_text[::-1] and run.output_probabilities.min() > LEAST_SURE for run in runs
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m supplement.tiny", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="the first to try")
    options = parser.parse_args()
    torch.set_num_threads(1)
    for seed in count(options.seed):
        *_, last = learning(Plan(LETTERS, heads=1, width=4, seed=seed), FIRST)
        last = with_one_decimal(last) if last.accuracy == 1 else last
        print(f"Seed {seed}: loss {last.loss:.3f}, {last.accuracy:.0%} of unseen inputs right", flush=True)
        if solves_all(last):
            return Learned([last]).save(options.folder)


if __name__ == "__main__":
    main()
