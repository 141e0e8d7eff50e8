"""Where a server runs the model: two lanes and one bounded cache, shared by every visitor.

Quick work never waits behind slow work, and forty requests for the same thing compute it once.
"""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from cachetools import LRUCache

from explorer.errors import Problem
from explorer.model.trace import named_tensors
from explorer.running import progress
from explorer.running.any_shape import AnyRun

Result = TypeVar("Result")

CACHE_BYTES = 300_000_000
SMALL_RESULT = 100_000  # counted for any result, on top of its tensors or bytes
MOST_WAITING = 48  # in each lane


@dataclass
class _Job:
    slow: bool
    future: Future[Any]
    done: float | None = None


def _size(result: object) -> int:
    if not isinstance(result, AnyRun):
        return SMALL_RESULT + (len(result) if isinstance(result, bytes) else 0)
    storages = (tensor.untyped_storage() for _, tensor in named_tensors(result.trace))
    size = SMALL_RESULT + sum({storage.data_ptr(): storage.nbytes() for storage in storages}.values())
    return min(size, CACHE_BYTES)  # an outsize run is kept, alone, so that stepping through it stays quick


_lock = threading.Lock()
_cache: LRUCache[Hashable, Any] = LRUCache(CACHE_BYTES, _size)
_jobs: dict[Hashable, _Job] = {}
_lanes = {slow: ThreadPoolExecutor(1, "slow" if slow else "quick") for slow in (False, True)}


def shared(key: Hashable, work: Callable[[], Result], slow: bool = False) -> Result:
    """The result of `work`, which `key` must describe completely. Its progress is passed on."""
    would_wait_for_itself = slow and threading.current_thread().name.startswith("slow")
    with _lock:
        if key in _cache:
            return cast(Result, _cache[key])
        if key not in _jobs and not would_wait_for_itself:
            if sum(job.slow == slow for job in _jobs.values()) >= MOST_WAITING:
                raise Problem("busy")
            _jobs[key] = _Job(slow, _lanes[slow].submit(_do, key, work))
        job = None if would_wait_for_itself else _jobs[key]
    if job is None:
        with progress.reporting_to(lambda _: None):  # it is only a small part of the outer work
            return _kept(key, work())
    while not wait([job.future], timeout=0.25).done:
        if job.done is not None:
            progress.report(job.done)
    return cast(Result, job.future.result())


def _do(key: Hashable, work: Callable[[], Result]) -> Result:
    with _lock:
        job = _jobs[key]
    try:
        with progress.reporting_to(lambda done: setattr(job, "done", done)):
            return _kept(key, work())
    finally:
        with _lock:
            del _jobs[key]


def _kept(key: Hashable, result: Result) -> Result:
    with _lock:
        _cache[key] = result
    return result
