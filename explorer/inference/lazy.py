"""A cached property for values that run the model."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy_property(Generic[Value]):
    """This is `functools.cached_property` without the lock that, in Python 3.11, all instances share.

    Under that lock, one visitor's long run would hold up the same property of every other visitor's.
    """

    def __init__(self, method: Callable[[Any], Value]) -> None:
        self.method, self.__doc__ = method, method.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self.method.__name__, self.method(instance))
