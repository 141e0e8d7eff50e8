"""Stands in for `orjson` in the browser, for which it has no wheel."""

import json
from dataclasses import asdict
from functools import partial

_write = partial(json.dumps, default=asdict, ensure_ascii=False, check_circular=False, separators=(",", ":"))


def dumps(value: object) -> bytes:
    """Return JSON in UTF-8. A number that is not finite becomes null."""
    try:
        return _write(value, allow_nan=False).encode()
    except ValueError:
        return _write(json.loads(_write(value), parse_constant=lambda _: None)).encode()
