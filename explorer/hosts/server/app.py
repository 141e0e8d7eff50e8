"""What the app adds to Streamlit's server, and what happens at its start and its end."""

import asyncio
import gc
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cached_property, partial
from types import FrameType
from typing import TYPE_CHECKING

import streamlit as st
from starlette.middleware import Middleware

from explorer.hosts.server import invitation
from explorer.hosts.server.allowed_hosts import AllowedHosts
from explorer.hosts.server.index_page import WithPreamble
from explorer.hosts.server.routes import Routes
from explorer.hosts.server.sending import Lightened
from explorer.hosts.server.settings import Settings
from explorer.page import assets

if TYPE_CHECKING:
    from explorer.hosts.server.answers import Answers

OPEN_FILES = 8192  # a visitor holds up to seven
GRACE = 1.0  # seconds between Ctrl-C and the end, at most
SWITCH_EVERY = 0.001  # seconds; by default, each read and write would wait 5 ms behind a screen being drawn


class Host:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.routes = Routes(lambda: asyncio.shield(self.answers), self.room_urls).table()
        self.middleware = [
            Middleware(AllowedHosts, self.known_urls),
            Middleware(Lightened),
            Middleware(WithPreamble),
        ]

    @cached_property
    def answers(self) -> asyncio.Task["Answers"]:
        return asyncio.create_task(asyncio.to_thread(self._open))

    def _open(self) -> "Answers":
        """Imported late: torch takes seconds, which the first browser spends loading Streamlit."""
        threading.Thread(target=assets.gzipped, args=(assets.PLOTLY,), daemon=True).start()
        gc.disable()  # importing leaves no garbage worth looking for
        try:
            from explorer.hosts.server.answers import Answers
            from explorer.hosts.server.engine import engine_for

            return Answers(engine_for(self.settings), can_join=bool(self.settings.addresses))
        finally:
            gc.enable()

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        """Under `st.App`, Streamlit leaves it to us to open the browser."""
        sys.setswitchinterval(SWITCH_EVERY)
        _allow_connections()
        _end_promptly()
        opening = self.answers
        url = _own_url()
        print(f"Transformer Explorer: {url}", flush=True)
        invitation.print_invitation(self.room_urls())
        if not st.get_option("server.headless"):
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        yield
        opening.cancel()

    def room_urls(self) -> list[str]:
        return self.settings.room_urls(st.get_option("server.port"), _base_path())

    def known_urls(self) -> list[str]:
        """The addresses that the server was given, by our flags or by Streamlit's."""
        hosts = (st.get_option(name) for name in ("server.address", "browser.serverAddress"))
        return [*self.room_urls(), *(f"//{host}" for host in hosts if host)]


def _allow_connections() -> None:
    """Each is an open file, and macOS allows a program only 256 unless it asks."""
    if sys.platform != "win32":
        import resource

        allowed, at_most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if at_most == resource.RLIM_INFINITY else min(OPEN_FILES, at_most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), at_most))


def _end_promptly() -> None:
    """The server would wait for every download and every run. It holds nothing that could be lost."""

    def end(usual: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None) -> None:
        last_word = threading.Timer(GRACE, os._exit, [0])
        last_word.daemon = True
        last_word.start()
        usual(number, frame)

    if threading.current_thread() is not threading.main_thread():
        return
    for number in (signal.SIGINT, signal.SIGTERM):
        if callable(usual := signal.getsignal(number)):
            signal.signal(number, partial(end, usual))


def _base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def _own_url() -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host = st.get_option("server.address")
    if host in (None, "127.0.0.1", "0.0.0.0", "::", "::1"):
        host = "localhost"
    return f"{scheme}://{host}:{st.get_option('server.port')}{_base_path()}"
