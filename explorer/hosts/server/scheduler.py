"""Who is served next. A waiting request holds no thread, and is forgotten when its task is cancelled.

Screens are drawn in turn, since Python runs one thread at a time: all at once, each would finish last.
"""

import asyncio
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from explorer.errors import Problem
from explorer.hosts.server import run_cache
from explorer.hosts.server.run_cache import Delivery, Order
from explorer.hosts.server.work_queue import Lane

Answer = TypeVar("Answer")

MOST_WAITING, MOST_QUICK_ORDERS, MOST_SLOW_ORDERS = 300, 120, 48
LONGEST_TURN = 0.2  # seconds; after that, as while a model is opened, the next is drawn alongside
PATIENCE_AHEAD = 3.0  # seconds


class Desk:
    def __init__(self) -> None:
        self.threads = ThreadPoolExecutor(32, "drawing")
        self.quick = Lane("quick", MOST_QUICK_ORDERS)
        self.slow = Lane("slow", MOST_SLOW_ORDERS, gives_way=lambda: self.waiting > 0)
        self.turn, self.spare_turn = asyncio.Lock(), asyncio.Lock()
        self.waiting = 0  # for a turn or for quick work
        self.idle = asyncio.Event()
        self.idle.set()

    async def serve(
        self,
        draw: Callable[[], Answer],
        kept: Callable[[], Answer | None] = lambda: None,
        report: Callable[[float], object] = lambda _: None,
    ) -> Answer:
        """`kept` finds the answer at once, if it has been drawn for somebody else."""
        if (answer := kept()) is not None:
            return answer
        if self.waiting >= MOST_WAITING:
            raise Problem("busy")
        delivered: dict[Hashable, Delivery] = {}
        while True:
            with self._busy():
                async with self.turn:
                    if (answer := kept()) is not None:
                        return answer
                    attempt = self._attempt(draw, delivered)
                    await asyncio.wait([attempt], timeout=LONGEST_TURN)
                outcome = await attempt
                if not isinstance(outcome, Order):
                    return outcome
                if not outcome.slow:
                    delivered[outcome.key] = await self.quick.made(outcome, report)
            if outcome.slow:
                delivered[outcome.key] = await self.slow.made(outcome, report)

    async def serve_ahead(
        self, draw: Callable[[], Answer], kept: Callable[[], Answer | None]
    ) -> Answer | None:
        """For a screen that nobody waits for yet: only in spare time, and only if the model need not run."""
        if (answer := kept()) is not None:
            return answer
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_AHEAD), self.spare_turn:
                await self._until_idle()
                outcome = kept() or await self._attempt(draw, {})
                return None if isinstance(outcome, Order) else outcome
        return None

    async def make_ahead(self, fetch: Callable[[], object]) -> None:
        """In spare time, has the model make what `fetch` would ask the workshop for."""
        await self._until_idle()
        if isinstance(outcome := await self._attempt(fetch, {}), Order):
            with suppress(Problem):  # the queue is full
                await self.slow.made(outcome, lambda _: None)

    async def _until_idle(self) -> None:
        while self.waiting:  # somebody may have come since the event was set
            await self.idle.wait()

    def _attempt(
        self, draw: Callable[[], Answer], delivered: dict[Hashable, Delivery]
    ) -> asyncio.Future[Answer | Order]:
        return asyncio.wrap_future(self.threads.submit(run_cache.attempt, draw, delivered))

    @contextmanager
    def _busy(self) -> Iterator[None]:
        self.waiting += 1
        self.idle.clear()
        try:
            yield
        finally:
            self.waiting -= 1
            if not self.waiting:
                self.idle.set()
