"""The server's memory while visitors ask about passages of almost 512 tokens."""

import asyncio

from websockets.asyncio.client import connect

from benchmarks.classroom import show
from benchmarks.common import ENGLISH
from explorer.lesson.stages import STAGES
from explorer.lesson.view import View
from tests import servers


async def measure(server: servers.Running) -> None:
    peak = 0
    async with connect(
        server.url.replace("http", "ws") + "/_stcore/stream", proxy=None, max_size=None
    ) as socket:
        await show(socket, View())
        for visitor in range(10):
            passage = f"The library has {visitor + 2} floors. " + ENGLISH * 30
            for stage in STAGES:
                await show(socket, View(text=passage, question="How many floors are there?", stage=stage))
                peak = max(peak, servers.memory(server))
    print(f"at most {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    with servers.the_app() as running:
        asyncio.run(measure(running))
