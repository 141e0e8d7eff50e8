"""What one visitor can cost the room: `python -m benchmarks.memory [CASE...] [--quick]`, or every case.

All but `soak` use the listed models that have been fetched. `--quick` only checks that it all runs.
"""

import argparse
import json
import math
import random
import statistics
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from itertools import cycle, product
from urllib.parse import urlencode

from benchmarks.classroom import processor_seconds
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
    *({"experiment": name, "guess": 1} for name in ("parts", "source", "beams")),
    {"off": "future-mask"},  # last, since each step reads the whole text again
]
HOSTILE = {
    "underscores": "_",
    "spaces": " ",
    "ligatures": "ﷺ",
    "accents": "\u0301",
    "blanks": "＿ ",
    "words": "a ",
}
TABS = 6  # the connections that a browser opens to one server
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
    """Samples of the server's resident bytes, fifty a second."""
    samples, done = [servers.memory(server)], threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            samples.append(servers.memory(server))

    threading.Thread(target=watch).start()
    try:
        yield samples
    finally:
        done.set()


def varied(link: Link) -> Link:
    """With a text that is nearly as long, and new."""
    return link | {"text": f"{random.randrange(1000)} {str(link['text'])[20:]}"}


def report(what: str, shown: list[bool], samples: list[int]) -> None:
    print(
        f"  {what}: {sum(shown)} of {len(shown)} screens shown; now {samples[-1] / 1e9:.2f} GB; "
        f"peak so far {max(samples) / 1e9:.2f} GB (target: at most {MEMORY:g})",
        flush=True,
    )


def peak(server: servers.Running, quick: bool) -> None:
    """Each model in turn, left open: the longest text that it accepts, through the costliest screens."""
    with watching(server) as samples:
        for model in models(quick):
            link = longest(server, model, quick)
            shown = [ask(server, link | costly)[0] for costly in COSTLY[: 2 if quick else -1]]
            report(f"{model}, {len(str(link['text']))} characters", shown, samples)


def crowd(server: servers.Running, quick: bool) -> None:
    """With every model open, twelve visitors at once ask for costly screens, and then a class comes."""
    with watching(server) as samples, ThreadPoolExecutor(2 * TABS) as visitors:

        def together(what: str, links: Iterable[Link]) -> None:
            report(what, [shown for shown, _ in visitors.map(partial(ask, server), links)], samples)

        together("opening", (short(model) | {"untrained": 1} for model in models(quick)))
        links = [longest(server, model, quick) for model in models(quick)[-4:]]
        costly = [varied(link) | screen for link, screen in product(links, COSTLY[:3])]
        together("long texts", costly)
        together("short sentences", map(short, list(BUNDLED) * (1 if quick else 50)))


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


def ask_until(stop: threading.Event, server: servers.Running, route: str, link: Link) -> None:
    """Ask for a screen or the lesson file, and leave if told to stop before it has come."""
    body = json.dumps({"view": urlencode(link), "kind": "lesson"}).encode()
    with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=0.5)) as connection:
        connection.request("POST", f"/explorer/{route}", body, servers.JSON | {"Connection": "close"})
        while not stop.is_set():
            with suppress(TimeoutError):
                if not connection.sock.recv(1_000_000):
                    return


def neighbour(server: servers.Running, quick: bool) -> None:
    """Another's new short sentences, while one visitor asks for the worst in six tabs."""
    offered = models(quick)
    heavy = next((name for name in offered if name in LISTED and "chat" in LISTED[name].tasks), offered[-1])
    others = [*BUNDLED, *[name for name in offered if name in LISTED][:1]]
    alone = {model: min(ask(server, short(model))[1] for _ in range(2)) for model in others}
    long, paragraph = (longest(server, model, quick) for model in (heavy, "bundled"))
    stop = threading.Event()

    def tab(route: str, link: Callable[[int], Link], number: int) -> None:
        while not stop.is_set():
            ask_until(stop, server, route, link(number))

    worst: dict[str, tuple[str, Callable[[int], Link]]] = {
        f"the costliest screens of {heavy}": ("screen", lambda n: varied(long) | COSTLY[n]),
        "the longest translations": ("screen", lambda _: varied(paragraph)),
        f"lesson files of {heavy}": ("file", lambda _: short(heavy)),
        "lesson files of the bundled translator": ("file", lambda _: short("bundled")),
    }
    for name, (route, link) in worst.items():
        times: dict[str, list[float]] = {model: [] for model in others}
        with ThreadPoolExecutor(TABS) as visitor:
            tabs = visitor.map(partial(tab, route, link), range(TABS))
            ends = time.monotonic() + (0 if quick else 17)
            while len(times[others[0]]) < 2 or time.monotonic() < ends:
                for model in others:
                    time.sleep(0.1)  # or the visitor's work would only ever be resting
                    shown, taken = ask(server, short(model))
                    times[model].append(taken if shown else math.inf)
            stop.set()
        list(tabs)
        stop.clear()
        bundled = [taken for model in BUNDLED for taken in times.pop(model)]
        print(
            f"  beside {name}:\n    bundled models: {statistics.fmean(one <= 1 for one in bundled):.0%} of "
            f"{len(bundled)} within 1 s (target: 95%); slowest {max(bundled):.2f} s",
            flush=True,
        )
        for model, taken in times.items():
            print(
                f"    {model}: median {statistics.median(taken):.2f} s, slowest {max(taken):.2f} s "
                f"(target: its own {alone[model]:.2f} s, plus one pass of the visitor's)"
            )


def refusal(server: servers.Running, quick: bool) -> None:
    """The server's processor time for 5,000, 10,000 and 19,900 characters. It should at most double."""

    def cost(link: Link) -> str:
        before, shown = processor_seconds(server), ask(server, link)[0]
        return f"{1000 * (processor_seconds(server) - before):.0f} ms" + " (legal, so it was run)" * shown

    for model in models(quick):
        ask(server, short(model))
        for name, filler in HOSTILE.items():
            texts = (f"a{filler * (length // len(filler))}b" for length in (5_000, 10_000, 19_900))
            print(f"  {model}, {name}: {', '.join(cost(link_to(model, text)) for text in texts)}", flush=True)


def main() -> None:
    cases: dict[str, Callable[[servers.Running, bool], None]] = {
        case.__name__: case for case in (peak, crowd, soak, neighbour, refusal)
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
