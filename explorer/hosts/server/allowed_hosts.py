"""The server answers only under its own names.

Otherwise any web site could point its name at this computer, and use the app through a visitor's browser.
"""

import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import urlsplit

import ifaddr
from cachetools.func import ttl_cache
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from explorer.errors import Problem
from explorer.hosts.server.addresses import is_loopback
from explorer.locales import LANGUAGES


class AllowedHosts:
    def __init__(self, app: ASGIApp, given: Callable[[], Iterable[str]]) -> None:
        """`given` returns the URLs at which the server was told that it can be reached."""
        self.app, self.given = app, given

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        host = Headers(scope=scope).get("Host") if scope["type"] != "lifespan" else None
        if host is None or self._allows(_name_in(f"//{host}")):  # a browser always sends one
            return await self.app(scope, receive, send)
        lines = "\n\n".join(map(Problem("foreign_host").message, LANGUAGES))
        refusal = PlainTextResponse(lines, 403) if scope["type"] == "http" else WebSocketClose()
        await refusal(scope, receive, send)

    def _allows(self, name: str) -> bool:
        return bool(name) and (
            is_loopback(name) or name in map(_name_in, self.given()) or name in own_names()
        )


@ttl_cache(maxsize=1, ttl=5)  # a laptop's address changes when it joins another network
def own_names() -> set[str]:
    """This computer's name and addresses."""
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    ips = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
    return {name, short, f"{short}.local", *(ip if isinstance(ip, str) else ip[0] for ip in ips)}


def _name_in(url: str) -> str:
    """The URL's host as a browser would send it, without the port. Empty if it has none."""
    with suppress(ValueError):
        return (urlsplit(url).hostname or "").rstrip(".").encode("idna").decode()
    return ""
