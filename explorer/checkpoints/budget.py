"""The memory budget, which `--memory` sets. Models and runs are held to it before they start."""

import math
import threading
from bisect import bisect_right
from collections.abc import Callable

from explorer.errors import Problem

GB = 1_000_000_000
APP = 800_000_000  # bytes, for Python and torch, the bundled models, and the caches of screens and the lab
RESERVED = APP + 700_000_000  # no model may take this, which leaves room for short runs
RUNS_AT_ONCE = 3  # the one on screen, the one that it is compared with, and a gradient's own


class Budget:
    def __init__(self, gigabytes: float = math.inf) -> None:
        self.gigabytes = gigabytes
        self._held: dict[str, int] = {}  # the bytes of each model's weights, by its name
        self._lock = threading.RLock()

    def check(self, name: str, size: int) -> None:
        """Refuses a model of `size` bytes that would not fit beside those that are held."""
        with self._lock:
            others = {other: held for other, held in self._held.items() if other != name}
        needed = RESERVED + sum(others.values()) + size
        if needed > self.gigabytes * GB:
            raise Problem(
                "over_budget_together" if others else "over_budget",
                name=name,
                weights=f"{size / GB:.1f}",
                others=", ".join(others),
                budget=f"{self.gigabytes:g}",
                enough=math.ceil(needed / GB),
            )

    def hold(self, name: str, size: int) -> None:
        """Counts the model against the budget from now on, or refuses it."""
        with self._lock:
            self.check(name, size)
            self._held[name] = size

    def release(self, name: str) -> None:
        with self._lock:
            self._held.pop(name, None)

    def check_run(self, tokens: int, size_of: Callable[[int], int]) -> None:
        """Refuses a text whose run would not fit beside the models. `size_of` gives bytes, from tokens."""
        with self._lock:
            taken = APP + sum(self._held.values())
        room = (self.gigabytes * GB - taken) / RUNS_AT_ONCE
        if size_of(tokens) > room:
            raise Problem(
                "run_over_budget",
                count=tokens,
                limit=bisect_right(range(1, tokens), room, key=size_of),
                budget=f"{self.gigabytes:g}",
                enough=math.ceil((taken + RUNS_AT_ONCE * size_of(tokens)) / GB),
            )
