"""Asking a server's engine for work, in this process."""

import asyncio
import threading
from functools import wraps

from explorer.inference import progress

QUICK, SLOW, LONG = 0, 5e9, 1e10  # costs


def on_a_loop(test):
    @wraps(test)
    def run(*arguments, **keywords):
        asyncio.run(asyncio.wait_for(test(*arguments, **keywords), 60))

    return run


def served(engine, draw, key=None, **more):
    return asyncio.create_task(engine.scheduler.serve(key or object(), draw, **more))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


class Held:
    """Work that goes on, and reports, until it is released."""

    def __init__(self):
        self.started, self.release, self.calls = threading.Event(), threading.Event(), 0

    def __call__(self):
        self.calls += 1
        self.started.set()
        while not self.release.wait(0.01):
            progress.report(0.5)
        return "made"
