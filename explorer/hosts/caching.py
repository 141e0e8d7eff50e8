"""An engine for one user at a time, which keeps its recent results in a bounded cache."""

from collections.abc import Callable, Hashable
from contextlib import nullcontext
from typing import Any, cast

from cachetools import LRUCache

from explorer.arrays import Array
from explorer.inference import progress
from explorer.inference.any_shape import AnyRun
from explorer.inference.engine import Engine, Result
from explorer.inference.registry import ModelRegistry
from explorer.inference.tensors import bytes_held

CACHE_BYTES = 600_000_000
SMALL_RESULT = 100_000  # bytes, counted for any result on top of its arrays


class CachingEngine(Engine):
    def __init__(self, models: ModelRegistry | None = None, cache_bytes: int = CACHE_BYTES) -> None:
        super().__init__(models)
        self.depth = 0  # of the calls to `compute` that are under way
        # A result that is larger than the cache is kept alone, so that stepping through it stays quick.
        self.cache: LRUCache[Hashable, Any] = LRUCache(
            cache_bytes, lambda one: min(size_of(one), cache_bytes)
        )

    def compute(self, key: Hashable, work: Callable[[], Result], cost: float = 0) -> Result:
        if key not in self.cache:
            # The outermost work has the progress bar, and what it needs on the way is a detail.
            with progress.as_a_detail() if self.depth else nullcontext():
                self.depth += 1
                try:
                    self.cache[key] = work()
                finally:
                    self.depth -= 1
        return cast(Result, self.cache[key])


def size_of(result: object) -> int:
    """Return about how many bytes a result holds."""
    if isinstance(result, AnyRun):
        return SMALL_RESULT + bytes_held(result.trace)
    if isinstance(result, Array):
        return SMALL_RESULT + result.nbytes
    return SMALL_RESULT + (len(result) if isinstance(result, bytes) else 0)
