"""The memory budget, which `--memory` sets. A model is held to it before it is downloaded or opened."""

import math
import threading

from explorer.errors import Problem

GB = 1_000_000_000
APP = 1_050_000_000  # bytes, for Python and torch, the bundled models, tokenizers, screens and drawing
RESERVED = APP + 450_000_000  # no model may take this, which leaves room for short runs


class Budget:
    def __init__(self, gigabytes: float = math.inf) -> None:
        self.gigabytes = gigabytes
        self._held: dict[str, int] = {}  # the bytes of each model's weights, by its name
        self._lock = threading.RLock()

    def check(self, name: str, size: int) -> None:
        """Refuse a model of `size` bytes that would not fit beside those that are held."""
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
        """Count the model against the budget from now on, or refuse it."""
        with self._lock:
            self.check(name, size)
            self._held[name] = size

    def release(self, name: str) -> None:
        with self._lock:
            self._held.pop(name, None)

    @property
    def room(self) -> float:
        """The bytes that the app and the models leave for runs."""
        with self._lock:
            return self.gigabytes * GB - APP - sum(self._held.values())
