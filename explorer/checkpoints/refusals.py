"""Refusing, by its name, a setting that we do not honour."""

from typing import Any

from explorer.errors import Problem


def require(stored: dict[str, Any], **expected: object) -> None:
    """Refuse a setting that is present with any other value than the expected one."""
    for setting, value in expected.items():
        if stored.get(setting) not in (None, value):
            raise unsupported(setting, stored[setting])


def require_architecture(stored: dict[str, Any], *known: str) -> None:
    """Refuse a checkpoint with another head, such as a classifier's, since it cannot predict tokens."""
    named = stored.get("architectures") or known
    if set(known).isdisjoint(named):
        raise unsupported("architectures", ", ".join(named))


def unsupported(setting: str, value: object) -> Problem:
    return Problem("unsupported_variant", setting=setting, value=" ".join(str(value).split())[:100])
