"""A visitor without a browser. Like the page, it holds a Streamlit session and asks for each screen."""

import asyncio
import gzip
import html
import json
import re
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from http.client import HTTPConnection
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

NEXT = re.compile(r'data-id="next" data-go="([^"]*)"')
HEADERS = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}


class Student:
    def __init__(self, connection: HTTPConnection) -> None:
        self.connection, self.thread = connection, ThreadPoolExecutor(1)
        self.screen: dict[str, Any] = {}

    async def open(self, view: str) -> float:
        """Returns the seconds until the whole screen has arrived, as do the methods below."""
        return await self._ask(view, "")

    async def go(self, change: str) -> float:
        return await self._ask(self.screen["view"], change)

    async def step(self) -> float:
        return await self.go(self.onward or "stage=overview&step=")

    @property
    def onward(self) -> str:
        """What Next would change; nothing at the end of the tour."""
        found = NEXT.search(self.screen["regions"]["steps"])
        return html.unescape(found[1]) if found else ""

    async def _ask(self, view: str, change: str) -> float:
        start, body = time.perf_counter(), json.dumps({"view": view, "change": change})
        try:
            self.screen = await asyncio.wrap_future(self.thread.submit(self._post, body))
        except ConnectionError:  # the server has closed an idle connection; a browser opens another too
            self.connection.close()
            self.screen = await asyncio.wrap_future(self.thread.submit(self._post, body))
        if not self.screen["regions"]["summary"]:
            raise RuntimeError(f"no picture at {self.screen['view']}")
        return time.perf_counter() - start

    def _post(self, body: str) -> Any:
        self.connection.request("POST", "/explorer/screen", body, HEADERS)
        return json.loads(gzip.decompress(self.connection.getresponse().read()).splitlines()[-1])


@asynccontextmanager
async def student_at(url: str) -> AsyncIterator[Student]:
    host = url.removeprefix("http://")
    async with connect(f"ws://{host}/_stcore/stream", proxy=None, max_size=None) as socket:
        request, message = BackMsg(), ForwardMsg()
        request.rerun_script.SetInParent()
        await socket.send(request.SerializeToString())
        while not message.HasField("script_finished"):
            raw: Any = await asyncio.wait_for(socket.recv(), 60)
            message = ForwardMsg.FromString(raw)
        with closing(HTTPConnection(host, timeout=120)) as connection:
            yield Student(connection)
