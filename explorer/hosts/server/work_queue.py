"""A queue for the model's work. Equal orders are made once, and one that nobody waits for is dropped.

One piece of work runs at a time. A long job, such as a saved lesson, goes to the back after each piece.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor

from explorer.errors import Problem
from explorer.hosts.server import run_cache
from explorer.hosts.server.run_cache import Delivery, Order
from explorer.inference import progress

REPORT_EVERY = 0.4  # seconds
REST_RATIO, LONGEST_REST = 4, 0.15  # to give way, a job rests that many times as long as it has worked
LONG_JOBS = 3  # take turns at once, so another waits for that many pieces at most


class _Job:
    def __init__(self, order: Order, lane: "Lane") -> None:
        self.visitors, self.share_done, self.dropped = 0, 0.0, False
        self.lane, self.working_since = lane, 0.0
        self.end_turn: Callable[[], None] | None = None
        pool, make = (lane.long_jobs, self._make_in_turns) if order.in_turns else (lane.thread, self._make)
        self.delivery = asyncio.wrap_future(pool.submit(make, order))

    def _make_in_turns(self, order: Order) -> Delivery:
        self.end_turn = self.lane.take_turn()
        try:
            return self._make(order)
        finally:
            self.end_turn()

    def _make(self, order: Order) -> Delivery:
        self.working_since = time.perf_counter()
        with progress.reporting_to(self._listen):
            return run_cache.make(order)

    def _listen(self, share_done: float | None) -> None:
        if self.dropped:
            raise asyncio.CancelledError
        self.share_done = share_done or self.share_done
        if self.lane.gives_way():
            time.sleep(min(REST_RATIO * (time.perf_counter() - self.working_since), LONGEST_REST))
        if self.end_turn and share_done is not None:  # a report with no share comes from inside a piece
            self.end_turn()
            self.end_turn = self.lane.take_turn()
        self.working_since = time.perf_counter()

    def drop(self) -> None:
        self.dropped = True
        self.delivery.cancel()


class Lane:
    def __init__(self, name: str, most_waiting: int, gives_way: Callable[[], bool] = lambda: False) -> None:
        self.thread, self.long_jobs = (
            ThreadPoolExecutor(1, name),
            ThreadPoolExecutor(LONG_JOBS, f"{name}-long"),
        )
        self.most_waiting, self.gives_way = most_waiting, gives_way
        self.jobs: dict[Hashable, _Job] = {}

    def take_turn(self) -> Callable[[], None]:
        """Waits in the queue, and then holds it up until the returned function is called."""
        begun, ended = threading.Event(), threading.Event()

        def hold() -> None:
            begun.set()
            ended.wait()

        self.thread.submit(hold)
        begun.wait()
        return ended.set

    async def made(self, order: Order, report: Callable[[float], object]) -> Delivery:
        if order.key not in self.jobs:
            if len(self.jobs) >= self.most_waiting:
                raise Problem("busy")
            self.jobs[order.key] = _Job(order, self)
        job = self.jobs[order.key]
        job.visitors += 1
        try:
            while not (await asyncio.wait([job.delivery], timeout=REPORT_EVERY))[0]:
                report(job.share_done)
            return job.delivery.result()
        finally:
            job.visitors -= 1
            if not job.visitors:
                self.jobs.pop(order.key).drop()
