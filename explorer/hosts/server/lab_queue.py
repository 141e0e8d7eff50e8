"""A server's lab runs, which take turns on one thread. Visitors with equal plans share one run.

A run goes on only while somebody keeps asking for it, so one whose visitor has left stops by itself.
"""

import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from explorer.errors import Problem
from explorer.inference.lab.plan import UPDATES, Plan
from explorer.inference.lab.snapshot import Snapshot, TrainingStatus
from explorer.training.lab.learning import learning

AT_ONCE = 3  # so that runs that stand side by side learn side by side
MOST_WAITING = 120
PATIENCE = 3.0  # seconds without a request, after which a run stops
KEPT_BYTES = 150_000_000


@dataclass(eq=False)
class _Run:
    source: Iterator[Snapshot]
    snapshots: list[Snapshot]
    asked: dict[int, float] = field(default_factory=dict)  # when each number of updates was last asked for
    failure: Problem | None = None

    @property
    def is_wanted(self) -> bool:
        since, reached = time.monotonic() - PATIENCE, self.snapshots[-1].step
        return not self.failure and any(step > reached and when > since for step, when in self.asked.items())

    @property
    def size(self) -> int:
        """In bytes. The live model and its optimiser weigh about as much as ten snapshots."""
        return (len(self.snapshots) + 10) * self.snapshots[0].size


class Rota:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.runs: dict[Plan, _Run] = {}  # the one that was asked for longest ago comes first
        self.queue: list[_Run] = []
        self.working = False

    def ask(self, plan: Plan, updates: int) -> TrainingStatus:
        """Returns at once. Ask again every second or so, until the run has had that many updates."""
        run = self.runs.get(plan) or _begun(plan)
        with self.lock:
            run = self.runs[plan] = self.runs.pop(plan, run)
            self._tidy()
            if updates > run.snapshots[-1].step and not run.failure:
                self._enqueue(run, updates)
            place = self.queue.index(run) + 1 if run in self.queue else 0
            return TrainingStatus(tuple(run.snapshots), max(0, place - AT_ONCE), run.failure)

    def has_ended(self, plan: Plan) -> bool:
        run = self.runs.get(plan)
        return run is not None and run.snapshots[-1].step == UPDATES

    def _enqueue(self, run: _Run, updates: int) -> None:
        if run not in self.queue:
            if len(self.queue) >= MOST_WAITING:
                raise Problem("lab_full", runs=MOST_WAITING)
            self.queue.append(run)
        run.asked[updates] = time.monotonic()
        if not self.working:
            self.working = True
            threading.Thread(target=self._work, name="lab", daemon=True).start()

    def _tidy(self) -> None:
        self.queue = [run for run in self.queue if run.is_wanted]
        excess = sum(run.size for run in self.runs.values()) - KEPT_BYTES
        for plan, run in list(self.runs.items())[:-1]:
            if excess > 0 and run not in self.queue:
                excess -= self.runs.pop(plan).size

    def _work(self) -> None:
        while turn := self._next_turn():
            for run in turn:
                try:
                    run.snapshots.append(next(run.source))
                except Problem as problem:
                    run.failure = problem
                except Exception:
                    logging.getLogger(__name__).exception("Could not train %s", run.snapshots[0].plan)
                    run.failure = Problem("unexpected")

    def _next_turn(self) -> list[_Run]:
        with self.lock:
            self._tidy()
            self.working = bool(self.queue)
            return self.queue[:AT_ONCE]


def _begun(plan: Plan) -> _Run:
    source = learning(plan)
    return _Run(source, [next(source)])


ROTA = Rota()
