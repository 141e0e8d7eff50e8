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
    """Send this thread's reports to the listener meanwhile."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def as_a_detail() -> AbstractContextManager[None]:
    """Return a context for a small part of larger work: the listener hears of it, but gets no share."""
    outer = _listener.get()
    return reporting_to(lambda _: outer(None))
