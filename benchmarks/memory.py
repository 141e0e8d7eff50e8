"""What one visitor can cost the room: `python -m benchmarks.memory [CASE...] [--quick]`, or every case.

`peak` and `neighbour` use the listed models that have been fetched. `--quick` only checks that it all runs.
"""

import argparse
import json
import random
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count, cycle
from urllib.parse import urlencode

from benchmarks.support.common import ENGLISH, new_sentences
from explorer.checkpoints import hub
from explorer.hosts.server.listing import LISTED
from explorer.hosts.server.settings import MEMORY
from explorer.lesson.experiments import EXPERIMENTS
from explorer.lesson.navigation.stages import STAGES
from tests import servers

Link = dict[str, object]

BUNDLED = {
    "bundled": "translate",
    "bundled-questions": "question",
    "bundled-gpt": "continue",
    "bundled-bert": "fill",
}
COSTLY: list[Link] = [
    {"experiment": "attribution"},
    {"off": "ffn"},
    {"off": "future-mask"},
    *({"experiment": name, "guess": 1} for name in ("parts", "source", "beams")),
]
HOSTILE = {
    "underscores": "_",
    "spaces": " ",
    "ligatures": "ﷺ",
    "accents": "\u0301",
    "blanks": "＿ ",
    "words": "a ",
}
SENTENCES = cycle(new_sentences())


def ask(server: servers.Running, link: Link) -> tuple[bool, float]:
    """Whether the link gave a picture, and the seconds that it took."""
    start, body = time.perf_counter(), json.dumps({"view": urlencode(link)}).encode()
    screen = json.loads(servers.fetch(f"{server.url}/explorer/screen", body).read().splitlines()[-1])
    return bool(screen.get("regions", {}).get("summary")), time.perf_counter() - start


def link_to(model: str, text: str) -> Link:
    task = BUNDLED.get(model) or LISTED[model].tasks[-1]
    question = (
        {"question": "何を買いましたか？" if model in BUNDLED else "Who reads?"} if task == "question" else {}
    )
    return {"model": model, "task": task, "text": text + " [MASK]" * (task == "fill"), **question}


def short(model: str) -> Link:
    """With a sentence that the server has not seen lately."""
    return link_to(
        model, next(SENTENCES) if model in BUNDLED else f"Room {random.randrange(10**6)} opens early."
    )


def longest(server: servers.Running, model: str, quick: bool) -> Link:
    """With about the longest text that the server accepts. A refusal is quick, so it counts down."""
    words = (
        ["図書館で本を読みました。"] if model == "bundled-questions" else [f"{w} " for w in ENGLISH.split()]
    )
    for length in range(10 if quick else 520, 0, -5):
        link = link_to(model, "".join((words * length)[:length]))
        if ask(server, link)[0]:
            return link
    raise RuntimeError(f"{model} accepts no text")


def models(quick: bool) -> list[str]:
    return ["bundled-gpt"] if quick else [*BUNDLED, *(name for name in LISTED if hub.cached(name))]


@contextmanager
def watching(server: servers.Running) -> Iterator[list[int]]:
    """Samples of the server's resident bytes, twenty a second."""
    samples, done = [servers.memory(server)], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            samples.append(servers.memory(server))

    threading.Thread(target=watch).start()
    try:
        yield samples
    finally:
        done.set()


def peak(server: servers.Running, quick: bool) -> None:
    """Each model in turn, left open: the longest text that it accepts, through the costliest screens."""
    with watching(server) as samples:
        for model in models(quick):
            link = longest(server, model, quick)
            shown = [ask(server, link | costly)[0] for costly in COSTLY[: 2 if quick else None]]
            print(
                f"  {model}: {len(str(link['text']))} characters, {sum(shown)} of {len(shown)} screens; "
                f"peak so far {max(samples) / 1e9:.2f} GB, now {samples[-1] / 1e9:.2f} GB, of {MEMORY:g}",
                flush=True,
            )


def soak(server: servers.Running, quick: bool) -> None:
    """5,000 mixed links to the bundled models, a quarter of them untrained."""
    rng, total, shown = random.Random(0), 10 if quick else 5000, 0
    for done in range(1, total + 1):
        link = short(rng.choice(list(BUNDLED))) | {
            "untrained": int(rng.random() < 0.25),
            "layer": rng.randrange(4),
        }
        if rng.random() < 0.1:
            link |= {"experiment": rng.choice(sorted(EXPERIMENTS)), "guess": 1}
        else:
            link |= {"stage": rng.choice(STAGES), "off": rng.choice(["", "", "ffn", "residual"])}
        shown += ask(server, link)[0]
        if done % (total // 10) == 0:
            print(f"  {done} links, {shown} pictures: {servers.memory(server) / 1e6:.0f} MB", flush=True)


def neighbour(server: servers.Running, quick: bool) -> None:
    """Another's new short sentences, while one visitor works the last model as hard as the limits allow."""
    offered = models(quick)
    heavy = next((name for name in offered if name in LISTED and "chat" in LISTED[name].tasks), offered[-1])
    others = [*BUNDLED, *[name for name in offered if name in LISTED][:1]]
    for model in others:
        ask(server, short(model))
    link, stop = longest(server, heavy, quick), threading.Event()

    def run_long() -> None:
        for n in count():
            for costly in COSTLY:
                if stop.is_set():
                    return
                ask(server, link | {"text": f"{n} {str(link['text'])[20:]}"} | costly)

    def save() -> None:
        body = json.dumps({"view": urlencode(short(heavy)), "kind": "html" if quick else "lesson"}).encode()
        with closing(HTTPConnection(server.url.removeprefix("http://"))) as connection:  # with no time limit
            connection.request("POST", "/explorer/file", body, servers.JSON)
            connection.getresponse().read()

    for name, work in (("saves the lesson file", save), ("asks for its costliest screens", run_long)):
        times: dict[str, list[float]] = {model: [] for model in others}
        with ThreadPoolExecutor(1) as visitor:
            working = visitor.submit(work)
            while len(times[others[0]]) < 2 or not (quick or working.done() or len(times[others[0]]) == 20):
                for model in others:
                    times[model].append(ask(server, short(model))[1])
            stop.set()
        working.result()
        stop.clear()
        print(f"  while one {name} with {heavy}:")
        for model, taken in times.items():
            p95 = statistics.quantiles(taken, n=20, method="inclusive")[-1]
            print(
                f"    {model}: 95% of {len(taken)} within {p95:.2f} s; slowest {max(taken):.2f} s", flush=True
            )


def refusal(server: servers.Running, quick: bool) -> None:
    """The time to answer texts of 5,000, 10,000 and 19,900 characters. It should at most double."""
    for model in models(quick):
        ask(server, short(model))
        for name, filler in HOSTILE.items():
            texts = (f"a{filler * (length // len(filler))}b" for length in (5_000, 10_000, 19_900))
            times = (ask(server, link_to(model, text))[1] for text in texts)
            print(f"  {model}, {name}: {', '.join(f'{1000 * one:.0f}' for one in times)} ms", flush=True)


def main() -> None:
    cases: dict[str, Callable[[servers.Running, bool], None]] = {
        case.__name__: case for case in (peak, soak, neighbour, refusal)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.cases or cases:
        print(f"{name}: {cases[name].__doc__}", flush=True)
        with servers.the_app() as server:
            cases[name](server, arguments.quick)


if __name__ == "__main__":
    main()
