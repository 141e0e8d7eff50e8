"""What the person who starts the server chooses."""

import argparse
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from explorer.errors import Problem


@dataclass(frozen=True)
class Settings:
    models: tuple[str, ...] = ()  # offered beside the bundled one; the first opens first
    addresses: tuple[str, ...] = ()  # where the room can reach the server; Join shows the first

    def __post_init__(self) -> None:
        self.room_urls(80, "")  # refuses a bad address before anything starts

    @classmethod
    def from_arguments(cls, arguments: Sequence[str]) -> "Settings":
        """`arguments` are what follows `streamlit run app.py --`."""
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--model", action="append", default=[])
        parser.add_argument("--address", action="append", default=[])
        given, _ = parser.parse_known_args(arguments)
        try:
            return cls(tuple(given.model), tuple(given.address))
        except Problem as problem:
            raise SystemExit(str(problem)) from None

    def room_urls(self, port: int, path: str) -> list[str]:
        return [_url(address.strip(), port, path) for address in self.addresses]


def _url(address: str, port: int, path: str) -> str:
    """A whole URL is taken as it is. A bare host gets the port and path that the server listens on."""
    is_whole = "://" in address
    with suppress(ValueError):
        parts = urlsplit(address if is_whole else f"http://{address}")
        host = parts.netloc if parts.port or is_whole else f"{parts.netloc.rstrip(':')}:{port}"
        if parts.scheme in ("http", "https") and parts.hostname and not re.search(r"[\s?#]", address):
            return f"{parts.scheme}://{host}{parts.path if is_whole else parts.path or path}".rstrip("/")
    raise Problem("bad_address", address=address)
