"""Long work says how far it has come, to whoever is listening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[float], object]

_listener: ContextVar[Listener] = ContextVar("listener", default=lambda _: None)


def report(share_done: float) -> None:
    _listener.get()(share_done)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """For what this thread does meanwhile."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
