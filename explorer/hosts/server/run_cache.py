"""The model's results, kept for every visitor in one bounded cache.

A server must not wait for the model while it draws. So in an `attempt`, a result that is missing is not
computed, but handed back as an order; the server has it made, and attempts again.
"""

import threading
from collections.abc import Callable, Hashable, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar, cast

from cachetools import LRUCache

from explorer.hosts.caching import size_of
from explorer.inference import progress
from explorer.inference.any_shape import AnyRun

Result = TypeVar("Result")

CACHE_BYTES = 600_000_000
LARGE_MODEL = 50_000_000  # parameters; they take memory too, so its runs count double


class Order(NamedTuple):
    key: Hashable
    work: Callable[[], object]
    slow: bool
    in_turns: bool = False  # it holds little between its reports of progress, so others may go in between


class Delivery(NamedTuple):
    result: object = None
    error: Exception | None = None


class _Missing(BaseException):
    """Not an `Exception`, which a screen would take for a failure."""

    def __init__(self, order: Order) -> None:
        self.order = order


def _size(result: object) -> int:
    size = size_of(result)
    if isinstance(result, AnyRun) and result.checkpoint.parameter_count > LARGE_MODEL:
        size *= 2
    return min(size, CACHE_BYTES)  # an outsize run is kept, alone, so that stepping through it stays quick


_lock = threading.Lock()
_cache: LRUCache[Hashable, Any] = LRUCache(CACHE_BYTES, _size)
_delivered: ContextVar[Mapping[Hashable, Delivery] | None] = ContextVar("delivered", default=None)


def shared(key: Hashable, work: Callable[[], Result], slow: bool = False, in_turns: bool = False) -> Result:
    """The result of `work`, which `key` must describe completely."""
    delivered = _delivered.get()
    if delivered and key in delivered:
        result, error = delivered[key]
        if error:
            raise error
        return cast(Result, result)
    with _lock:
        if key in _cache:
            return cast(Result, _cache[key])
    if delivered is not None:
        raise _Missing(Order(key, work, slow, in_turns))
    with progress.as_a_detail():
        return keep(key, work())


def attempt(draw: Callable[[], Result], delivered: Mapping[Hashable, Delivery]) -> Result | Order:
    """`delivered` holds what earlier attempts ordered, since the cache may have dropped it meanwhile."""
    token = _delivered.set(delivered)
    try:
        return draw()
    except _Missing as missing:
        return missing.order
    finally:
        _delivered.reset(token)


def make(order: Order) -> Delivery:
    with _lock:
        if order.key in _cache:  # it was made together with an earlier order
            return Delivery(_cache[order.key])
    try:
        return Delivery(keep(order.key, order.work()))
    except Exception as error:
        return Delivery(error=error)


def keep(key: Hashable, result: Result) -> Result:
    with _lock:
        _cache[key] = result
    return result
