"""The lab's prepared questions. Each compares runs, and its verdict is read from how they end."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from explorer.inference.lab.plan import Plan
from explorer.inference.lab.snapshot import Snapshot
from explorer.lesson.wording.guessing import Guesses
from explorer.model import Part
from explorer.tasks.toys import REVERSE, SORT

MOSTLY_RIGHT, MOSTLY_WRONG = 0.8, 0.2  # shares of the unseen inputs
LOW_LOSS = 0.2
DEPTHS = (2, 3, 4)  # the first is where learning was measured to fail; see docs/benchmarks.md
ONE_UPDATE = "update"

Outcomes = dict[tuple[str, ...], str]


class Trial(NamedTuple):
    guesses: Guesses
    plans: Callable[[Plan, int], Sequence[Plan]]  # from the usual plan, and a depth
    outcomes: Outcomes  # the guess that each combination of fates bears out
    shows_self_attention: bool = False

    def outcome(self, ends: Sequence[Snapshot]) -> str | None:
        return self.outcomes.get(tuple(map(fate, ends)))


def fate(end: Snapshot) -> str:
    if end.accuracy >= MOSTLY_RIGHT:
        return "learned"
    if end.accuracy > MOSTLY_WRONG:
        return "partly"
    return "misled" if end.loss < LOW_LOSS else "failed"


def _by_depth(plan: Plan, depth: int) -> list[Plan]:
    bare = plan.without(Part.RESIDUAL, Part.LAYER_NORM)
    return [bare, replace(bare, layers=depth), replace(plan, layers=depth)]


AGAINST_THE_WHOLE: Outcomes = {("learned", name): name for name in ("learned", "misled", "failed")}
TRIALS = {
    "mask": Trial(
        Guesses(("learned", "failed", "misled"), usual="misled"),
        lambda plan, _: [plan, plan.without(Part.FUTURE_MASK)],
        AGAINST_THE_WHOLE,
        shows_self_attention=True,
    ),
    "positions": Trial(
        Guesses(("both", "sorting", "neither"), usual="sorting"),
        lambda plan, _: [replace(plan, toy=toy).without(Part.ENCODER_POSITIONS) for toy in (REVERSE, SORT)],
        {("learned", "learned"): "both", ("failed", "learned"): "sorting", ("failed", "failed"): "neither"},
    ),
    "cross": Trial(
        Guesses(("failed", "learned", "misled"), usual="failed"),
        lambda plan, _: [plan, plan.without(Part.CROSS_ATTENTION)],
        AGAINST_THE_WHOLE,
    ),
    "depth": Trial(
        Guesses(("always", "shallow", "never"), usual="shallow"),
        _by_depth,
        {
            ("learned", "learned", "learned"): "always",
            ("learned", "failed", "learned"): "shallow",
            ("failed", "failed", "learned"): "never",
        },
    ),
    ONE_UPDATE: Trial(Guesses(("certain", "higher", "same"), usual="higher"), lambda plan, _: [plan], {}),
}
# The runs of the questions as they open. The static site stores these, and replays them.
PREPARED_PLANS = tuple(
    dict.fromkeys(plan for trial in TRIALS.values() for plan in trial.plans(Plan(REVERSE), DEPTHS[0]))
)
