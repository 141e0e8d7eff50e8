"""The lab's costs: `python -m benchmarks.lab [seeds] [depths] [class]`, or all three."""

import asyncio
import statistics
import sys
import time

import torch

import explorer
from benchmarks.support.student import student_at
from tests import servers

SEEDS, STUDENTS, SECONDS = 20, 40, 30


def seeds() -> None:
    """The default run on one core. A process's first run also imports torch's optimisers."""
    reached, ended = [], []
    for seed in range(SEEDS):
        start = time.perf_counter()
        history = explorer.learn("reverse", seed=seed).history
        ended.append(time.perf_counter() - start)
        reached.append(history.accuracy.iloc[-1] >= 0.99 and ended[-1] <= 10)
    times = f"median {statistics.median(ended):.1f} s, slowest {max(ended):.1f} s"
    print(f"{sum(reached)} of {SEEDS} seeds end at 99% or more within 10 s; {times}", flush=True)


def depths() -> None:
    for layers in (1, 2, 3):
        runs = (
            explorer.learn("reverse", ["residual", "layer-norm"], seed, layers=layers) for seed in range(3)
        )
        print(
            f"{layers} layers, no residuals or norms:",
            *(f"{run.history.accuracy.iloc[-1]:.1%}" for run in runs),
        )


async def trains(url: str, seed: int, until: float) -> tuple[list[float], float | None]:
    """As the page does. Returns each answer's time, and when the run ended, if it did."""
    async with student_at(url) as student:
        await student.open(f"lab=reverse&first=1_2_32_{seed}")
        await asyncio.sleep(until - SECONDS - time.perf_counter())
        times = [await student.go("train=1")]
        while (pause := student.screen["flags"]["pollPause"]) and time.perf_counter() < until:
            assert any(word in student.screen["regions"]["summary"] for word in ("Training", "queue"))
            await asyncio.sleep(pause / 1000)
            times.append(await student.go(""))
        return times, None if pause else time.perf_counter() - until + SECONDS


async def steps(url: str, until: float) -> list[float]:
    async with student_at(url) as student:
        await student.open("")
        await asyncio.sleep(until - SECONDS - time.perf_counter())
        times = []
        while time.perf_counter() < until:
            times.append(await student.step())
            await asyncio.sleep(0.3)
        return times


def in_words(times: list[float]) -> str:
    within, p95 = statistics.fmean(one <= 1 for one in times), statistics.quantiles(times, n=20)[-1]
    return f"{within:.1%} of {len(times)} within 1 s, 95% within {p95:.2f} s"


async def a_class(server: servers.Running) -> None:
    async with student_at(server.url) as teacher:
        await teacher.open("")
    for name, seed_of in (
        ("each with their own seed", lambda n: n + 1),
        ("all with the same run", lambda _: 0),
    ):
        until = time.perf_counter() + 5 + SECONDS
        lab = (trains(server.url, seed_of(n), until) for n in range(STUDENTS))
        lesson, *results = await asyncio.gather(steps(server.url, until), *lab)
        ends = [end for _, end in results if end]
        print(
            f"{STUDENTS} press Train, {name}: {len(ends)} have ended after {max(ends, default=SECONDS):.0f} s"
        )
        print("  their screens:", in_words([one for times, _ in results for one in times]))
        print(
            "  the lesson's steps:",
            in_words(lesson),
            f"\n  {servers.memory(server) / 1e6:.0f} MB",
            flush=True,
        )


def main() -> None:
    torch.set_num_threads(1)
    asked = sys.argv[1:] or ["seeds", "depths", "class"]
    if "seeds" in asked:
        seeds()
    if "depths" in asked:
        depths()
    if "class" in asked:
        with servers.the_app() as running:
            asyncio.run(a_class(running))


if __name__ == "__main__":
    main()
