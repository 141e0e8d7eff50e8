"""Frames a second during each transition of the tour, and during Play, on a sentence of 12 tokens.

A transition starts once its screen is drawn; `page.py` times the drawing. Play counts every frame.
"""

import os
import statistics
from collections import defaultdict
from itertools import pairwise

from playwright.sync_api import Page

from benchmarks.support.common import chromium
from tests import servers
from tests.browser.support.visitor import Visitor

SENTENCE = "私は昨日、駅で友達に会いました。"
ROUNDS = 3
# The time of each frame in which something moves, and before them, the moment when it set off.
RECORD = """() => {
    window.moving = [];
    requestAnimationFrame(function note(time) {
        const start = document.querySelector('.motion > *')?.getAnimations()[0]?.startTime;
        if (start && !moving.length) moving.push(start);
        if (document.querySelector('.shell.playing') || (start && time > start)) moving.push(time);
        requestAnimationFrame(note);
    });
}"""


def frame_times(page: Page) -> list[float]:
    """Milliseconds from each moving frame to the next, since the last call."""
    return [later - earlier for earlier, later in pairwise(page.evaluate("moving.splice(0)"))]


def report(name: str, rounds: list[list[float]]) -> float:
    rate = statistics.median(1000 * len(times) / sum(times) for times in rounds)
    print(f"  {rate:4.0f} frames/s, longest frame {statistics.median(map(max, rounds)):4.0f} ms  {name}")
    return rate


def main() -> None:
    transitions: dict[str, list[list[float]]] = defaultdict(list)
    plays = []
    with servers.the_app() as app, chromium() as browser:
        visitor = Visitor(browser.new_context(viewport={"width": 1280, "height": 720}), app.url)
        page = visitor.page
        for _ in range(ROUNDS):
            visitor.open(text=SENTENCE, stage="softmax", tour="full").control("section1").page.evaluate(
                RECORD
            )
            while not page.locator("[data-id=next][aria-disabled]").count():
                visitor.press("ArrowRight").page.wait_for_timeout(700)
                page.wait_for_selector(".motion:empty", state="attached")
                if times := frame_times(page):
                    transitions[f"{visitor.view['stage']} {visitor.view.get('part', '')}"].append(times)
            visitor.control("section1").control("play")
            page.wait_for_selector(".shell:not(.playing)", timeout=120_000)
            plays.append(frame_times(page))

    print(f"{os.cpu_count()} cores, no GPU; medians of {ROUNDS} rounds")
    rates = [report(name, rounds) for name, rounds in transitions.items()]
    print(
        f"{len(rates)} transitions: median {statistics.median(rates):.0f}, slowest {min(rates):.0f} frames/s"
    )
    report("Play, from the first screen to the end", plays)


if __name__ == "__main__":
    main()
