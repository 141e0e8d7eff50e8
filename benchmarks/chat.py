"""SmolLM2 on the page: the wait for 30 new tokens and their trace, and the server's memory on the tour."""

import asyncio
import statistics
from urllib.parse import urlencode

import explorer
from benchmarks.support.student import student_at
from explorer.tasks import CHAT
from tests import servers

TOPICS = ("the sea", "a school", "winter", "music", "a long journey")


async def measure(server: servers.Running) -> None:
    times, peak = [], 0
    async with student_at(server.url) as student:
        print(f"Opening it: {await student.open('task=chat&tour=full'):.1f} s")
        for topic in TOPICS:
            times.append(
                await student.go(urlencode({"text": f"Write a story about {topic}.", "stage": "overview"}))
            )
            assert "30 tokens" in student.screen["regions"]["banner"]
            while student.onward:
                await student.step()
                peak = max(peak, servers.memory(server))
    print(f"A new message: median {statistics.median(times):.1f} s, slowest {max(times):.1f} s")
    print(f"At most {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    explorer.load(CHAT.default_model)  # downloads it
    with servers.the_app() as running:
        asyncio.run(measure(running))
