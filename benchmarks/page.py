"""Click to painted screen, and start to first picture, against a bare Streamlit page."""

import os
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from playwright.sync_api import Browser

import explorer
from benchmarks.support.common import chromium, new_sentences
from benchmarks.support.timing import click, press
from explorer.lesson.navigation import tour
from explorer.model.description import describe
from tests import servers
from tests.browser.support.visitor import CHART, SETTLED, Visitor

ROUNDS = 3
# The bare page gets the same server settings as ours, through .streamlit/config.toml.
BARE = "benchmarks/support/bare.py"
STOPS = tour.route(describe(explorer.load().model.config), full=True)[1:]
MOTION = 300  # milliseconds more, so that our transition has ended before the bare page is timed
NUMBERS = count(1)
HELD = 90  # milliseconds, as a finger holds a button


def clicks(visitor: Visitor, held: int) -> Iterator[tuple[str, float]]:
    """Each stop of the tour is opened by a click that jumps there, and then each picker in use is clicked."""
    for stage, part in STOPS:
        # An idle setting makes it a view that the page has not fetched ahead.
        go, name = f"stage={stage.name}&part={part}&top_k={next(NUMBERS)}", f"{stage.name} {part}"
        yield name, click_for(visitor, go, held)
        other = visitor.page.locator(".picker option:not([selected])")
        if other.count():
            yield f"{name}, a picker", click_for(visitor, other.last.get_attribute("value") or "", held)


def click_for(visitor: Visitor, change: str, held: int) -> float:
    """Return how long a click takes, on a button that has been given this change of view."""
    visitor.page.evaluate("go => document.querySelector('[data-id=lang-en]').dataset.go = go", change)
    return click(visitor.page, "[data-id=lang-en]", SETTLED, held=held)


def clicking(browser: Browser, held: int) -> None:
    port, sentences = servers.free_port(), new_sentences()
    with servers.the_app() as app, servers.serving(servers.streamlit_run(BARE, port), port) as bare_server:
        visitor = Visitor(browser.new_context(viewport={"width": 1280, "height": 720}), app.url)
        bare = browser.new_page(viewport={"width": 1280, "height": 720})
        bare.goto(bare_server.url)
        bare.wait_for_selector(".js-plotly-plot .infolayer", state="attached")
        ours: dict[str, list[float]] = defaultdict(list)
        theirs: list[float] = []
        typing = []
        for _ in range(ROUNDS):
            # Like the bare page, ours has loaded Plotly before the timing starts.
            visitor.open(stage="softmax").control("section1").page.fill("[data-id=text]", next(sentences))
            typing.append(press(visitor.page, "Enter", SETTLED))
            for n, (name, taken) in enumerate(clicks(visitor, held)):
                ours[name].append(taken)
                if n % 3 == 0:
                    shown = f"() => {CHART}?.layout?.meta === '{len(theirs) + 1}'"
                    visitor.page.wait_for_timeout(MOTION)
                    theirs.append(press(bare, "ArrowRight", shown))
        memory = servers.memory(app)

    yardstick = statistics.median(theirs)
    stages = {name: statistics.median(times) for name, times in ours.items()}
    for name, taken in sorted(stages.items(), key=lambda item: item[1])[-5:]:
        print(f"  {taken:4.0f} ms  × {taken / yardstick:.2f}  {name}")
    median, slowest = statistics.median(stages.values()) / yardstick, max(stages.values()) / yardstick
    print(f"bare page {yardstick:.0f} ms; median click × {median:.2f}; slowest × {slowest:.2f}")
    print(f"a new sentence is on screen in {statistics.median(typing):.0f} ms; {memory / 1e6:.0f} MB")


def first_picture(browser: Browser, script: str, picture: str, query: str = "") -> float:
    port, page, start = servers.free_port(), browser.new_page(), time.perf_counter()
    with servers.serving(servers.streamlit_run(script, port), port) as server:
        page.goto(server.url + query)
        page.wait_for_selector(picture, state="attached", timeout=120_000)
        taken = time.perf_counter() - start
    page.close()
    return taken


def main() -> None:
    print(f"{os.cpu_count()} cores")
    with chromium() as browser:
        for held in (HELD, 0):
            print(f"Each button is held down for {held} ms")
            clicking(browser, held)
        chart = ".js-plotly-plot .infolayer"
        starts = [
            (BARE, chart, ""),
            ("app.py", ".drawing svg", ""),
            ("app.py", chart, "?stage=cross-attention"),
        ]
        rounds = [[first_picture(browser, *start) for start in starts] for _ in range(3)]
    bare, overview, heatmap = map(statistics.median, zip(*rounds, strict=True))
    print(f"start to first picture: bare {bare:.1f} s; ours × {overview / bare:.2f}")
    print(f"opening on a heatmap instead: × {heatmap / bare:.2f}")


if __name__ == "__main__":
    main()
