"""The server's memory while visitors ask about passages of almost 512 tokens."""

import asyncio
from urllib.parse import urlencode

from benchmarks.support.common import ENGLISH
from benchmarks.support.student import student_at
from tests import servers

PASSAGES = 10


async def measure(server: servers.Running) -> None:
    peak = 0
    async with student_at(server.url) as student:
        for number in range(PASSAGES):
            passage = f"The library has {number + 2} floors. " + ENGLISH * 30
            question = "How many floors are there?"
            await student.open(urlencode({"text": passage, "question": question, "tour": "full"}))
            while student.onward:
                await student.step()
                peak = max(peak, servers.memory(server))
    print(f"at most {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    with servers.the_app() as running:
        asyncio.run(measure(running))
