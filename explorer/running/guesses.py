"""Greedy outputs that are known before their runs are made, which then need only one pass to check them.

A run that the cache has dropped leaves its output here. And when a class submits at once, the sentences
that are waiting are translated as one batch, for little more than the cost of one.
"""

import threading
from itertools import islice
from typing import NamedTuple

from cachetools import LRUCache

from explorer.checkpoints import Checkpoint
from explorer.running import runs
from explorer.running.batch import generate_all

FEWEST_TOGETHER, MOST_TOGETHER = 4, 32


class Wanted(NamedTuple):
    checkpoint: Checkpoint
    text: str
    settings: runs.Settings


_lock = threading.Lock()
_outputs: LRUCache[Wanted, tuple[int, ...]] = LRUCache(2000)
_waiting: LRUCache[Wanted, list[int]] = LRUCache(128)  # each one's source ids


def is_known(wanted: Wanted) -> bool:
    with _lock:
        return wanted in _outputs


def announce(wanted: Wanted, source: list[int]) -> None:
    """A short run that is about to be asked for."""
    with _lock:
        if wanted not in _outputs:
            _waiting[wanted] = source


def run(wanted: Wanted) -> runs.Run:
    _guess_together(wanted)
    with _lock:
        _waiting.pop(wanted, None)
        guess = _outputs.get(wanted, ())
    made = runs.run(*wanted, guess)
    with _lock:
        _outputs[wanted] = made.output_ids
    return made


def _guess_together(first: Wanted) -> None:
    checkpoint = first.checkpoint
    with _lock:
        alike = list(islice((one for one in _waiting if one.checkpoint is checkpoint), MOST_TOGETHER))
        if first not in _waiting or len(alike) < FEWEST_TOGETHER:
            return
        sources = {one: _waiting.pop(one) for one in dict.fromkeys([first, *alike])}
    limits = [runs.output_limit(checkpoint, one.settings.max_tokens) for one in sources]
    outputs = generate_all(checkpoint, list(sources.values()), limit=max(limits))
    with _lock:
        for one, output, limit in zip(sources, outputs, limits, strict=True):
            _outputs[one] = tuple(output[:limit])
