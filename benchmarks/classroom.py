"""Forty visitors over real connections, then 2,000 sentences to see whether memory levels off."""

import asyncio
import random
import statistics
import time
from collections.abc import Iterator
from urllib.parse import urlencode

from benchmarks.common import new_sentences
from benchmarks.student import student_at
from tests import servers

VISITORS, SECONDS, STEP_EVERY, STEPS_PER_SENTENCE = 40, 120, 5, 12


async def visit(url: str, sentences: Iterator[str], seed: int, together: bool) -> list[float]:
    rng = random.Random(seed)
    start = time.perf_counter() + (0 if together else rng.uniform(0, STEP_EVERY))
    types_at, times = rng.randrange(STEPS_PER_SENTENCE), []
    async with student_at(url) as student:
        await student.open(urlencode({"lang": rng.choice(["en", "ja"])}))
        for step in range(1, SECONDS // STEP_EVERY + 1):
            await asyncio.sleep(start + step * STEP_EVERY - time.perf_counter())
            if step % STEPS_PER_SENTENCE == types_at:
                times.append(await student.go(urlencode({"text": next(sentences)})))
            else:
                times.append(await student.step())
    return times


async def measure(server: servers.Running) -> None:
    url, sentences = server.url, new_sentences()
    async with student_at(url) as teacher:
        await teacher.open("stage=cross-attention")
        for together, name in ((False, "each at their own moment"), (True, "all in the same instant")):
            each = await asyncio.gather(*(visit(url, sentences, seed, together) for seed in range(VISITORS)))
            times = [taken for one in each for taken in one]
            within = statistics.fmean(taken <= 1 for taken in times)
            p95 = statistics.quantiles(times, n=20)[-1]
            print(f"{name}: {within:.1%} of {len(times)} steps within 1 s; 95% within {p95:.2f} s")
            print(f"  {servers.memory(server) / 1e6:.0f} MB", flush=True)
        for count in range(1, 2001):
            await teacher.go(urlencode({"text": next(sentences)}))
            if count % 250 == 0:
                print(f"after {count} more sentences: {servers.memory(server) / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    with servers.the_app() as running:
        asyncio.run(measure(running))
