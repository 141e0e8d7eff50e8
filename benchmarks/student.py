"""A visitor without a browser: it sends the server what `shell.js` would, over a real WebSocket."""

import asyncio
import html
import json
import re
import time
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection

NEXT = re.compile(r'data-id="next" data-go="([^"]*)"')


class Student:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.shell_id = ""
        self.page: dict[str, Any] = {}
        self.has_plotly = False

    async def open(self, query: str) -> float:
        """Returns the seconds until the server has sent the whole page, as do the methods below."""
        request = BackMsg()
        request.rerun_script.query_string = query
        return await self._ask(request)

    async def go(self, link: str) -> float:
        action = {"go": link, "query": self.page["query"], "hasPlotly": self.has_plotly, "id": time.time()}
        request = BackMsg()
        request.rerun_script.query_string = self.page["query"]
        request.rerun_script.widget_states.widgets.add(
            id=f"$$STREAMLIT_INTERNAL_KEY_{self.shell_id}__events",
            json_trigger_value=json.dumps([{"event": "action", "value": action}]),
        )
        taken = await self._ask(request)
        if self.page["answered"] != action["id"]:
            raise RuntimeError(f"no answer to {link}")
        return taken

    async def step(self) -> float:
        onward = NEXT.search(self.page["regions"]["steps"])
        return await self.go(html.unescape(onward[1]) if onward else "stage=overview&step=")

    async def _ask(self, request: BackMsg) -> float:
        start, message = time.perf_counter(), ForwardMsg()
        await self.socket.send(request.SerializeToString())
        while not message.HasField("script_finished"):
            raw: Any = await asyncio.wait_for(self.socket.recv(), 60)
            message = ForwardMsg.FromString(raw)
            element = message.delta.new_element
            self.has_plotly |= element.HasField("plotly_chart")
            if element.HasField("bidi_component"):
                self.shell_id, self.page = element.bidi_component.id, json.loads(element.bidi_component.bytes)
            if element.HasField("exception"):
                raise RuntimeError(element.exception.message)
        if not self.page["regions"]["summary"]:
            raise RuntimeError(f"no picture at {self.page['query']}")
        return time.perf_counter() - start
