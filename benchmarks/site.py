"""The static site's bytes, start-up, speed and memory, beside the app and a bare Pyodide.

`python -m benchmarks.site [FOLDER]` measures that export, or else makes one and times it.
"""

import gzip
import io
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import psutil
from playwright.sync_api import Browser

from benchmarks.support.common import chromium, new_sentences
from benchmarks.support.timing import click, press
from explorer.exports.site import downloads
from explorer.files.paths import PRETRAINED
from tests import servers
from tests.browser.support.visitor import SETTLED, Visitor
from tests.static_host import StaticHost, hosting

WINDOW = {"width": 1280, "height": 720}
SOURCE = "(await import(document.querySelector('script[type=module]').src)).source"
WHEN_READY = f"""async () => {{
    const {{ model }} = {SOURCE};
    while (!model.isReady) await new Promise(resolve => setTimeout(resolve, 20));
    return performance.now();
}}"""
NOTE_FIRST_PICTURE = """new MutationObserver(() => {
    if (document.querySelector('.drawing svg'))
        window.before ??= performance.getEntriesByType('resource').map(one => one.name);
}).observe(document, { childList: true, subtree: true });"""
BARE_WORKER = """import { loadPyodide } from "./pyodide.mjs";
const bytes = async name => new Uint8Array(await (await fetch(name)).arrayBuffer());
const [pyodide, numpy, weights] = await Promise.all([loadPyodide(), bytes("numpy.zip"), bytes("weights")]);
pyodide.unpackArchive(numpy, "zip");
pyodide.FS.writeFile("weights", weights);
pyodide.runPython("import numpy; weights = numpy.fromfile('weights', 'float16').astype('float32')");
postMessage("ready");"""
BARE_PAGE = """<script>window.ready = new Promise(resolve => {
    new Worker("worker.js", { type: "module" }).onmessage = () => resolve(performance.now());
});</script>"""
OTHER_MODELS = (
    {"text": "猫は家で寝る。", "question": "猫はどこで寝る？"},
    {"task": "continue", "text": "今日は"},
    {"task": "fill"},
)


def gzipped_megabytes(files: Iterable[Path | None]) -> float:
    """The bundles are compressed already. A host is taken to compress the rest."""
    sizes = (
        file.stat().st_size if file.suffix == ".bin" else len(gzip.compress(file.read_bytes(), 6))
        for file in files
        if file
    )
    return sum(sizes) / 1e6


def downloading(visitor: Visitor, host: StaticHost) -> None:
    visitor.page.add_init_script(NOTE_FIRST_PICTURE)
    names = [url.removeprefix(f"{host.url}/") for url in visitor.open().page.evaluate("before")]
    first = gzipped_megabytes(host.folder / name for name in ["index.html", *names])
    print(f"to the first picture: {first:.2f} MB (target 0.5)")
    visitor.type("I like dogs.").page.wait_for_function("navigator.serviceWorker.controller")
    count, total = len(host.log), gzipped_megabytes(one.file for one in host.log)
    print(f"until one's own sentence works: {total:.1f} MB (target 28)")
    visitor.reload()
    again = gzipped_megabytes(one.file for one in host.log[count:])
    print(f"on a second visit: {1000 * again:.1f} kB (target 100)")


def remembering(browser: Browser, visitor: Visitor) -> None:
    """The page's process holds its worker too. Its private memory leaves out the browser's shared code."""
    for view in OTHER_MODELS:
        visitor.jump(**view)
    visitor.jump(stage="cross-attention", part="heads")
    session, sentences, readings = browser.new_browser_cdp_session(), new_sentences(), []
    for _ in range(4):
        for sentence in islice(sentences, 25):
            visitor.type(sentence)
        visitor.page.request_gc()  # with memory to spare, a browser is in no hurry to collect
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        pages = (psutil.Process(one["id"]) for one in processes if one["type"] == "renderer")
        readings.append(max((page.memory_full_info() for page in pages), key=lambda memory: memory.uss))
    private = ", ".join(f"{one.uss / 1e6:.0f}" for one in readings)
    print(f"private memory with four models, after each 25 sentences: {private} MB (target 400, flat)")
    print(f"  with shared code, at the end: {readings[-1].rss / 1e6:.0f} MB")


def write_bare(folder: Path) -> None:
    for name, data in downloads.package("pyodide").items():
        (folder / name).write_bytes(data)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in downloads.package("numpy").items():
            if name.endswith((".py", ".so")) and "/tests/" not in name:
                archive.writestr(name, data)
    (folder / "numpy.zip").write_bytes(buffer.getvalue())
    shutil.copy(PRETRAINED / "model.safetensors", folder / "weights")
    (folder / "worker.js").write_text(BARE_WORKER)
    (folder / "index.html").write_text(BARE_PAGE)


def starting(visitor: Visitor, bare_folder: Path) -> None:
    write_bare(bare_folder)
    page, ours, theirs = visitor.page, [], []
    with hosting(bare_folder) as bare:
        for _ in range(4):
            page.goto(f"{bare.url}/")
            theirs.append(page.evaluate("ready"))
            page.goto(f"{visitor.url}/")
            ours.append(page.evaluate(WHEN_READY))
    report("from a warm cache until ready", ours[1:], theirs[1:], "a bare Pyodide", "2")


def answering(site: Visitor, app: Visitor) -> None:
    times: dict[tuple[str, Visitor], list[float]] = defaultdict(list)
    for visitor in (site, app):
        visitor.open(stage="cross-attention", part="heads", text="I see.").control("section1")
    for sentence in islice(new_sentences(), 200, 206):
        for visitor in (site, app):
            visitor.page.fill("[data-id=text]", sentence)
            times["sentence", visitor].append(press(visitor.page, "Enter", SETTLED))
    for n in range(10):
        for visitor in (site, app):
            times["step", visitor].append(press(visitor.page, "ArrowRight", SETTLED, pause=700))
            # An idle setting makes it a view that nobody has drawn yet.
            visitor.page.evaluate(
                "go => document.querySelector('[data-id=lang-en]').dataset.go = go",
                f"top_k={n + 1}&token={n % 5 + 1}",
            )
            times["click", visitor].append(click(visitor.page, "[data-id=lang-en]", SETTLED, pause=500))
    for kind, name, target in (
        ("sentence", "a new sentence", "4"),
        ("click", "a click", "1.5"),
        ("step", "Next", "1"),
    ):
        report(name, times[kind, site], times[kind, app], "the app", target)


def report(name: str, ours: list[float], theirs: list[float], other: str, target: str) -> None:
    one, yardstick = statistics.median(ours), statistics.median(theirs)
    print(f"{name}: {one:.0f} ms; {other} {yardstick:.0f} ms; × {one / yardstick:.2f} (target {target})")


def exported(folder: Path) -> Path:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "explorer", "export", "--kind", "site", "--out", folder], check=True
    )
    print(f"the export: {time.perf_counter() - start:.0f} s (target 180)")
    return folder


def main() -> None:
    print(f"{os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as temporary, chromium() as browser:
        folder = Path(sys.argv[1]) if sys.argv[1:] else exported(Path(temporary, "site"))
        with hosting(folder) as host:
            site = Visitor(browser.new_context(viewport=WINDOW), host.url)
            downloading(site, host)
            remembering(browser, site)
            starting(site, Path(temporary))
            with servers.the_app() as app:
                answering(site, Visitor(browser.new_context(viewport=WINDOW), app.url))


if __name__ == "__main__":
    main()
