"""What the app adds to Streamlit's server: its routes, and what happens at the start.

The routes keep nothing about a visitor, so any replica can answer any request.
"""

import asyncio
import gc
import threading
import webbrowser
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import orjson
import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from explorer.errors import Problem
from explorer.ui import joining
from explorer.ui.asking import Ask, read_ask
from explorer.ui.settings import Settings
from explorer.web import assets

if TYPE_CHECKING:
    from explorer.ui.answers import Answers

PREFIX = "/{base:path}explorer"  # Streamlit does not put `server.baseUrlPath` before an app's routes
THREADS = 128  # more than may wait in the workshop's lanes, so that a cached screen never queues behind them
PROGRESS_EVERY = 0.4  # seconds


class Host:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.threads = ThreadPoolExecutor(THREADS, "visitor")

    @cached_property
    def answers(self) -> "Answers":
        """Imported late: torch takes seconds, which the first browser spends loading Streamlit."""
        gc.disable()  # importing leaves no garbage worth looking for
        try:
            from explorer.ui.answers import Answers
            from explorer.ui.server import server_for

            return Answers(server_for(self.settings))
        finally:
            gc.enable()

    def routes(self) -> list[Route]:
        return [
            Route(PREFIX + "/scripts/{version}/{name}", self.script),
            Route(PREFIX + "/screen", _asked(self.screen), methods=["POST"]),
            Route(PREFIX + "/file", _asked(self.file), methods=["POST"]),
            Route(PREFIX + "/invitation", _asked(self.invitation), methods=["POST"]),
        ]

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        """Under `st.App`, Streamlit leaves it to us to open the browser."""
        self.threads.submit(lambda: self.answers)
        url = _own_url()
        print(f"Transformer Explorer: {url}", flush=True)
        joining.print_invitation(self.room_urls())
        if not st.get_option("server.headless"):
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        yield

    def room_urls(self) -> list[str]:
        return self.settings.room_urls(st.get_option("server.port"), _base_path())

    def script(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in assets.scripts():
            return Response(status_code=404)
        # A page that was opened before an upgrade still gets a script, but must not keep it.
        is_current = request.path_params["version"] == assets.version()
        headers = {"Cache-Control": "public, max-age=31536000, immutable" if is_current else "no-store"}
        body = assets.scripts()[name]
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            body = assets.gzipped(name)
            headers |= {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
        return Response(body, headers=headers, media_type="text/javascript")

    async def screen(self, ask: Ask) -> Response:
        """Lines of JSON: while slow work runs, the share done; then the screen."""
        shares: list[float] = []
        work = self.threads.submit(lambda: self.answers.screen(ask, shares.append))
        return StreamingResponse(
            _lines(work, shares), media_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"}
        )

    async def file(self, ask: Ask) -> Response:
        try:
            name, data = await asyncio.wrap_future(self.threads.submit(lambda: self.answers.file(ask)))
        except Problem as problem:
            return Response(problem.message(ask.lang), 422, media_type="text/plain")
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(data, headers=headers, media_type="application/octet-stream")

    async def invitation(self, ask: Ask) -> Response:
        if not (urls := self.room_urls()):
            return Response(status_code=404)
        work = self.threads.submit(joining.invitation, urls[0], ask.view, ask.lang)
        return JSONResponse(await asyncio.wrap_future(work))


def _asked(answer: Callable[[Ask], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return await answer(await read_ask(request))

    return endpoint


async def _lines(work: Future[bytes], shares: list[float]) -> AsyncIterator[bytes]:
    result = asyncio.wrap_future(work)
    while not (await asyncio.wait([result], timeout=PROGRESS_EVERY))[0]:
        if shares:
            yield orjson.dumps({"done": shares[-1]}) + b"\n"
    yield result.result() + b"\n"


def _base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def _own_url() -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host = st.get_option("server.address")
    if host in (None, "127.0.0.1", "0.0.0.0", "::", "::1"):
        host = "localhost"
    return f"{scheme}://{host}:{st.get_option('server.port')}{_base_path()}"
