"""Two shortcuts to the server's greedy runs.

A run that the cache has dropped leaves its output here, as a guess that one pass can check. And when a class
submits at once, the sentences that are waiting are run together.
"""

import threading
from typing import NamedTuple

from cachetools import LRUCache

from explorer.checkpoints import Checkpoint
from explorer.inference import runs, together, workshop

FEWEST_TOGETHER = 3
TOKENS_TOGETHER = 300  # of the sources, with their padding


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
        if wanted not in _outputs and not wanted.checkpoint.left_out:
            _waiting[wanted] = source


def run(wanted: Wanted) -> runs.Run:
    """The runs that are made with it go to the workshop's cache."""
    with _lock:
        sources, guess = _take_with(wanted), _outputs.get(wanted, ())
    made = _run_together(sources) if sources else {wanted: runs.run(*wanted, guess)}
    with _lock:
        _outputs.update({one: its_run.output_ids for one, its_run in made.items()})
    for other in made.keys() - {wanted}:
        workshop.keep(other, made[other])
    return made[wanted]


def _take_with(first: Wanted) -> dict[Wanted, list[int]]:
    """Takes it off the waiting list, with those nearest to it in length. Empty if it is better run alone."""
    if (source := _waiting.pop(first, None)) is None:
        return {}
    taken, longest = {first: source}, len(source)
    alike = [(one, ids) for one, ids in _waiting.items() if one.checkpoint is first.checkpoint]
    for one, ids in sorted(alike, key=lambda waiting: abs(len(waiting[1]) - len(source))):
        longest = max(longest, len(ids))
        if (len(taken) + 1) * longest > TOKENS_TOGETHER:
            break
        taken[one] = ids
    if len(taken) < FEWEST_TOGETHER:
        return {}
    for one in taken:
        _waiting.pop(one, None)
    return taken


def _run_together(sources: dict[Wanted, list[int]]) -> dict[Wanted, runs.Run]:
    checkpoint = next(iter(sources)).checkpoint
    limits = [runs.output_limit(checkpoint, one.settings.max_tokens) for one in sources]
    results = together.traced(checkpoint, list(sources.values()), limits)
    return {one: runs.Run(*one, *result, None) for one, result in zip(sources, results, strict=True)}
