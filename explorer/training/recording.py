"""Turning a run's snapshots into the training record that the app's slider shows."""

from statistics import fmean

import torch

from explorer.checkpoints import Checkpoint
from explorer.checkpoints.record import Attempt, Point
from explorer.running.runs import Settings, run
from explorer.training.corpus import Pair
from explorer.training.evaluation import evaluate

POINTS = 12
LOSS_POINTS = 200
ATTEMPT_TOKENS = 20  # early weights never stop by themselves
DEV_TOKENS = 64


def is_snapshot_step(step: int) -> bool:
    """0, 25, 50, 75, 100, 150, 200, 300, 400, …: closer together early on."""
    return step == 0 or any(step % base == 0 and (step // base).bit_count() == 1 for base in (25, 75))


def spread(steps: list[int]) -> list[int]:
    """At most POINTS of the steps, with the first and the last, as evenly as can be on a log axis."""
    kept = list(steps)
    while len(kept) > POINTS:
        del kept[min(range(2, len(kept) - 1), key=lambda n: kept[n + 1] / kept[n - 1])]
    return kept


def measure(checkpoint: Checkpoint, step: int, dev: list[Pair], watched: list[str]) -> Point:
    scores = {}
    for score in evaluate(checkpoint, dev, limit=DEV_TOKENS) if dev else ():
        scores[f"{score.direction} chrF"] = round(score.chrf, 2)
        if score.bleu is not None:
            scores[f"{score.direction} BLEU"] = round(score.bleu, 2)
    return Point(step=step, dev=scores, attempts={text: _attempt(checkpoint, text) for text in watched})


def loss_curve(losses: list[float], first_step: int) -> list[tuple[int, float]]:
    """Means over stretches that grow with the step, since the curve is drawn on a log axis."""
    last = first_step + len(losses)
    steps = {round(last ** (n / LOSS_POINTS)) for n in range(LOSS_POINTS + 1)}
    ends = sorted(step - first_step for step in steps if first_step < step <= last)
    return [
        (first_step + end, round(fmean(losses[start:end]), 4))
        for start, end in zip([0, *ends], ends, strict=False)
    ]


def _attempt(checkpoint: Checkpoint, text: str) -> Attempt:
    result = run(checkpoint, text, Settings(max_tokens=ATTEMPT_TOKENS))
    weights = torch.stack([layer.cross_attention.weights.mean(0) for layer in result.trace.decoder.layers])
    return Attempt(
        text=result.text,
        ids=list(result.output_ids),
        cross_attention=weights.double().round(decimals=3).tolist(),
    )
