"""Long work says how far it has come, to whoever is listening. A listener ends the work by raising."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Listener = Callable[[float | None], object]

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


def as_a_detail() -> AbstractContextManager[None]:
    """For a small part of larger work: the listener hears of it, but not of its share."""
    outer = _listener.get()
    return reporting_to(lambda _: outer(None))
