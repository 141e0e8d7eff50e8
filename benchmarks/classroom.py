"""Forty visitors over real WebSockets, then 2,000 sentences to see whether memory levels off."""

import asyncio
import html
import json
import random
import re
import statistics
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.common import new_sentences
from explorer.lesson.view import View
from tests import servers

VISITORS, SECONDS, STEP_EVERY, STEPS_PER_SENTENCE = 40, 60, 5, 12
NEXT = re.compile(r'data-id="next" data-go="([^"]*)"')


async def show(socket: ClientConnection, view: View) -> tuple[float, str]:
    """Ask for a view, as a browser does. Returns the seconds taken, and where Next leads."""
    request, start = BackMsg(), time.perf_counter()
    request.rerun_script.query_string = urlencode(view.parameters())
    await socket.send(request.SerializeToString())
    regions: dict[str, str] = {}
    while True:
        raw: Any = await asyncio.wait_for(socket.recv(), 60)
        message = ForwardMsg.FromString(raw)
        element = message.delta.new_element
        if element.HasField("bidi_component"):
            regions = json.loads(element.bidi_component.json)["regions"]
        if element.HasField("exception") or (
            message.HasField("script_finished") and not regions.get("summary")
        ):
            raise RuntimeError(f"an error on {view}")
        if message.HasField("script_finished"):
            onward = NEXT.search(regions["steps"])
            return time.perf_counter() - start, html.unescape(onward[1]) if onward else "stage=overview&step="


async def visitor(url: str, sentences: Iterator[str], seed: int, together: bool) -> list[float]:
    rng, times = random.Random(seed), []
    start = time.perf_counter() + (0 if together else rng.uniform(0, STEP_EVERY))
    types_at = rng.randrange(STEPS_PER_SENTENCE)
    view, onward = View(lang=rng.choice(["en", "ja"])), "stage=tokens"
    async with connect(url, proxy=None, max_size=None) as socket:
        for step in range(SECONDS // STEP_EVERY):
            await asyncio.sleep(start + step * STEP_EVERY - time.perf_counter())
            view = view.following(
                urlencode({"text": next(sentences)}) if step % STEPS_PER_SENTENCE == types_at else onward
            )
            taken, onward = await show(socket, view)
            times.append(taken)
    return times


async def measure(server: servers.Running) -> None:
    url, sentences = server.url.replace("http", "ws") + "/_stcore/stream", new_sentences()
    async with connect(url, proxy=None, max_size=None) as teacher:
        await show(teacher, View(stage="cross-attention"))
        for together, name in ((False, "each at their own moment"), (True, "all in the same instant")):
            each = await asyncio.gather(
                *(visitor(url, sentences, seed, together) for seed in range(VISITORS))
            )
            times = [taken for one in each for taken in one]
            within, p95 = (
                sum(taken <= 1 for taken in times) / len(times),
                statistics.quantiles(times, n=20)[-1],
            )
            print(f"{name}: {within:.1%} of {len(times)} steps within 1 s; 95% within {p95:.2f} s")
            print(f"  {servers.memory(server) / 1e6:.0f} MB", flush=True)
        for count in range(1, 2001):
            await show(teacher, View(text=next(sentences), stage="cross-attention"))
            if count % 500 == 0:
                print(f"after {count} more sentences: {servers.memory(server) / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    with servers.the_app() as running:
        asyncio.run(measure(running))
