"""Whether a run's trace is small enough to be saved from the page."""

from weakref import WeakKeyDictionary

from explorer.inference.any_shape import AnyRun
from explorer.model.trace import named_tensors

LARGEST_TRACE = 60_000_000  # bytes

_sizes: WeakKeyDictionary[AnyRun, int] = WeakKeyDictionary()  # every screen asks


def is_too_large_to_save(run: AnyRun) -> bool:
    if run not in _sizes:
        _sizes[run] = sum(tensor.nbytes for _, tensor in named_tensors(run.trace))
    return _sizes[run] > LARGEST_TRACE
