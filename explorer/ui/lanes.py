"""A queue for the model's work. Equal orders are made once, and one that nobody waits for is dropped."""

import asyncio
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor

from explorer.errors import Problem
from explorer.running import progress, workshop
from explorer.running.workshop import Delivery, Order

REPORT_EVERY = 0.4  # seconds
REST_RATIO, LONGEST_REST = 4, 0.15  # to give way, a job rests that many times as long as it has worked


class _Job:
    def __init__(self, order: Order, lane: "Lane") -> None:
        self.visitors, self.share_done, self.dropped = 0, 0.0, False
        self.gives_way, self.working_since = lane.gives_way, 0.0
        self.delivery = asyncio.wrap_future(lane.thread.submit(self._make, order))

    def _make(self, order: Order) -> Delivery:
        self.working_since = time.perf_counter()
        with progress.reporting_to(self._listen):
            return workshop.make(order)

    def _listen(self, share_done: float | None) -> None:
        if self.dropped:
            raise asyncio.CancelledError
        self.share_done = share_done or self.share_done
        if self.gives_way():
            time.sleep(min(REST_RATIO * (time.perf_counter() - self.working_since), LONGEST_REST))
        self.working_since = time.perf_counter()

    def drop(self) -> None:
        self.dropped = True
        self.delivery.cancel()


class Lane:
    def __init__(self, name: str, most_waiting: int, gives_way: Callable[[], bool] = lambda: False) -> None:
        self.thread = ThreadPoolExecutor(1, name)
        self.most_waiting, self.gives_way = most_waiting, gives_way
        self.jobs: dict[Hashable, _Job] = {}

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
