"""Key press to painted stage, and start to first picture, against a bare Streamlit page."""

import os
import statistics
import time
from collections import defaultdict

from playwright.sync_api import Browser, Page

from benchmarks.common import chromium, new_sentences
from tests import servers
from tests.browser.visitor import CHART, SETTLED, Visitor

ROUNDS = 3
# The bare page gets the same server settings as ours, through .streamlit/config.toml.
BARE = "benchmarks/bare.py"
# Timed inside the page: from the key event to the frame after the picture is in place.
TIMER = """ready => {
    window.painted = new Promise(resolve => addEventListener('keydown', event => {
        const done = () => resolve(performance.now() - event.timeStamp);
        const look = () => eval(ready)() ? setTimeout(done) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, {capture: true, once: true}));
}"""


def press(page: Page, key: str, ready: str) -> float:
    page.bring_to_front()
    page.wait_for_timeout(250)
    page.evaluate(TIMER, ready)
    page.keyboard.press(key)
    return float(page.evaluate("window.painted"))


def stepping(browser: Browser) -> None:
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
            visitor.open(stage="softmax").control("home").page.fill("[data-id=text]", next(sentences))
            typing.append(press(visitor.page, "Enter", SETTLED))
            for _ in range(24):
                taken = press(visitor.page, "ArrowRight", SETTLED)
                ours[f"{visitor.view['stage']} {visitor.view.get('part', '')}"].append(taken)
                theirs.append(
                    press(bare, "ArrowRight", f"() => {CHART}?.layout?.meta === '{len(theirs) + 1}'")
                )
        memory = servers.memory(app)

    yardstick = statistics.median(theirs)
    stages = {name: statistics.median(times) for name, times in ours.items()}
    for name, taken in sorted(stages.items(), key=lambda item: item[1]):
        print(f"  {taken:4.0f} ms  × {taken / yardstick:.2f}  {name}")
    median, slowest = statistics.median(stages.values()) / yardstick, max(stages.values()) / yardstick
    print(f"bare page {yardstick:.0f} ms; median stage × {median:.2f}; slowest × {slowest:.2f}")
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
        stepping(browser)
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
