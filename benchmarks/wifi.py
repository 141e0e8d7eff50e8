"""The page over a school's Wi-Fi: a step's delay, a phone's downloads, and saving while stepping."""

import statistics
import time

from playwright.sync_api import Browser, CDPSession

from benchmarks.support.common import chromium, new_sentences
from benchmarks.support.timing import press
from tests import servers
from tests.browser.support.visitor import SETTLED, Visitor

LATENCY, SLOW_LINK = 150, 2_000_000 // 8  # milliseconds; bytes a second
PACE = 700  # milliseconds between steps


def visitor_on(
    browser: Browser, url: str, size: tuple[int, int], speed: int = -1
) -> tuple[Visitor, CDPSession]:
    visitor = Visitor(browser.new_context(viewport={"width": size[0], "height": size[1]}), url)
    network = visitor.page.context.new_cdp_session(visitor.page)
    network.send("Network.enable")
    throttle(network, speed)
    return visitor, network


def throttle(network: CDPSession, speed: int) -> None:
    link = {"offline": False, "latency": LATENCY, "downloadThroughput": speed, "uploadThroughput": speed}
    network.send("Network.emulateNetworkConditions", link)


def step(visitor: Visitor, key: str, whole: bool = False) -> float:
    """Until the new screen starts to show, or until it is `whole`."""
    moved = f"() => document.querySelector('.count').textContent !== '{visitor.text('.count')}'"
    taken = press(visitor.page, key, SETTLED if whole else moved, PACE)
    visitor.settle()
    return taken


def stepping(browser: Browser, url: str) -> None:
    sentences = new_sentences()
    for name, size in (("laptop", (1280, 720)), ("phone", (390, 800))):
        visitor, _ = visitor_on(browser, url, size)
        waited: list[object] = []
        visitor.open(stage="softmax", tour="full").control("section1").type(next(sentences))
        visitor.page.on(
            "request", lambda one, to=waited: '"ahead"' in (one.post_data or "") or to.append(one)
        )
        for key, whole in (("ArrowRight", False), ("ArrowLeft", False), ("ArrowRight", True)):
            times = [step(visitor, key, whole) for _ in range(22)]
            shows = "is whole" if whole else "starts to show"
            print(
                f"{name}, {key}: {shows} after {statistics.median(times):.0f} ms; slowest {max(times):.0f} ms"
            )
        print(f"  {len(waited)} of 66 steps needed a round trip", flush=True)
        visitor.page.context.close()


def downloads(browser: Browser, url: str) -> None:
    visitor, network = visitor_on(browser, url, (390, 800))
    sizes: list[float] = []
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    visitor.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda data: sizes.append(len(data)))
    )
    for visit in ("first", "second"):
        visitor.open(tour="full").press("PageDown").press("PageDown").page.wait_for_timeout(1000)
        assert visitor.chart("data.length")
        print(f"a phone's {visit} visit, to the tour's first chart: {sum(sizes) / 1000:.0f} kB", flush=True)
        visitor.page.goto("about:blank")
        sizes.clear()


def saving(browser: Browser, url: str) -> None:
    visitor, network = visitor_on(browser, url, (1280, 720))
    visitor.open(stage="softmax", tour="full").control("section1")
    throttle(network, SLOW_LINK)
    asked, saved, times = [], [], []
    visitor.page.on("request", lambda one: one.url.endswith("/file") and asked.append(one))
    visitor.page.on("download", lambda one: saved.append(one))
    visitor.page.click("[data-id=menu]")
    visitor.page.click("[data-save=html]")
    start = time.perf_counter()
    while not saved:
        times.append(step(visitor, "ArrowRight", whole=True))
    print(f"a handout at 2 Mbit/s: sent {len(asked)} time(s), in {time.perf_counter() - start:.0f} s")
    print(
        f"  {len(times)} steps meanwhile: median {statistics.median(times):.0f}, slowest {max(times):.0f} ms"
    )


if __name__ == "__main__":
    with chromium() as browser, servers.the_app() as app:
        for case in (downloads, stepping, saving):
            case(browser, app.url)
