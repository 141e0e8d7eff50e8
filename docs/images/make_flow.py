"""Makes the READMEs' animations, flow.webp and flow.ja.webp: `python -m docs.images.make_flow`.

The frames are the page's own: its drawing and its script, stopped at each moment in Chromium.
"""

import io
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

import explorer
from benchmarks.support.common import chromium
from explorer.page import assets

SENTENCE = "私は猫が好きです。"
FILES = {"en": "flow.webp", "ja": "flow.ja.webp"}
FRAME = 60  # milliseconds
STILL = 1500  # on the first frame and the last
SEEK = "time => document.getAnimations().forEach(one => { one.pause(); one.currentTime = time; })"


def frames(page: Page, svg: str) -> Iterator[Image.Image]:
    page.evaluate("svg => { document.body.innerHTML = svg; }", svg)
    for time in range(0, round(page.evaluate("runFlow(document.body)")), FRAME):
        page.evaluate(SEEK, time)
        yield Image.open(io.BytesIO(page.screenshot()))


def main() -> None:
    run = explorer.run(explorer.load(), SENTENCE)
    with chromium() as browser:
        for lang, name in FILES.items():
            page = browser.new_page(viewport={"width": 1042, "height": 414})
            page.set_content(f'<html lang="{lang}"><body style="margin: 12px; overflow: hidden">')
            page.add_script_tag(
                content=f"{assets.text('scripts/pictures/flow.js')}\nwindow.runFlow = runFlow;", type="module"
            )
            page.wait_for_function("window.runFlow !== undefined")
            steps = (run.figure("overview", step=n + 1, lang=lang).svg for n in range(len(run.output_ids)))
            rest = [frame for svg in steps for frame in frames(page, svg)]
            # A viewer that does not animate shows the first frame, so that is a whole picture.
            *_, first = frames(page, run.figure("overview", lang=lang).svg)
            path, durations = Path(__file__).with_name(name), [STILL, *[FRAME] * (len(rest) - 1), STILL]
            first.save(
                path,
                save_all=True,
                append_images=rest,
                duration=durations,
                loop=0,
                quality=92,
                minimize_size=True,
            )
            print(f"{name}: {len(rest) + 1} frames, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
