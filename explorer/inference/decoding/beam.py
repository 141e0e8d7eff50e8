"""Beam search: follow several outputs at once, and rank the finished ones by mean log-probability."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.arrays import largest, log_softmax
from explorer.errors import Problem
from explorer.inference import progress
from explorer.inference.decoding.stepper import Stepper

MOST_BEAMS = 16


@dataclass(frozen=True)
class Branch:
    ids: tuple[int, ...]
    log_probability: float

    @property
    def score(self) -> float:
        return self.log_probability / len(self.ids)


@dataclass(frozen=True)
class BeamSearch:
    finished: tuple[Branch, ...]  # best first
    steps: tuple[tuple[Branch, ...], ...]  # at each step, the branches that went on or finished


def check_beams(beams: int) -> None:
    if not 1 <= beams <= MOST_BEAMS:
        raise Problem("bad_beams", most=MOST_BEAMS)


def beam_search(stepper: Stepper, beams: int, limit: int) -> BeamSearch:
    """Return the search for the one sentence that `stepper` holds."""
    check_beams(beams)
    ends = stepper.checkpoint.generation.ends
    running = [Branch((), 0.0)]
    finished: list[Branch] = []
    steps = []

    for length in range(1, limit + 1):
        progress.report((length - 1) / limit)
        following = stepper.allowed(log_softmax(stepper.logits()))
        totals = following + np.array([[branch.log_probability] for branch in running], np.float32)
        # So many that enough go on even if every branch ends here, in every way that it can.
        ways = 2 + len(stepper.checkpoint.generation.other_end_ids)
        candidates = []
        for index in largest(totals.ravel(), ways * beams):
            row, token = divmod(index, totals.shape[-1])
            total = float(totals[row, token])
            if total > -math.inf:
                candidates.append((row, Branch((*running[row].ids, token), total)))

        ending = [branch for _, branch in candidates[:beams] if ends(branch.ids[-1]) or length == limit]
        going_on = [
            (row, branch) for row, branch in candidates if not ends(branch.ids[-1]) and length < limit
        ][:beams]
        running = [branch for _, branch in going_on]
        finished = sorted(finished + ending, key=lambda branch: -branch.score)[:beams]
        steps.append(tuple(sorted(ending + running, key=lambda branch: -branch.log_probability)))
        if not running or (len(finished) == beams and running[0].score <= finished[-1].score):
            break
        stepper.keep([row for row, _ in going_on])
        stepper.append([branch.ids[-1] for branch in running])
    return BeamSearch(tuple(finished), tuple(steps))
