"""How long the flow takes to draw, how large it is, and how smoothly Play runs it in Chromium."""

import gzip
from itertools import pairwise
from urllib.parse import urlencode

import explorer
from benchmarks.support.common import ENGLISH, chromium, side_by_side
from tests import servers

TWELVE_TOKENS = "私は昨日、駅で友達に会いました。"
# The time of every frame, from the press of Play until the output is complete.
PLAY = """() => new Promise(done => {
    const times = [];
    document.querySelector('[data-id=play]').click();
    requestAnimationFrame(function note(time) {
        times.push(time);
        document.querySelector('.playing') ? requestAnimationFrame(note) : done(times);
    });
})"""


def drawing() -> None:
    model = explorer.load()
    for text in (TWELVE_TOKENS, ENGLISH * 2, "猫" * (model.generation.input_limit - 1)):
        run = explorer.run(model, text)
        (seconds,) = side_by_side(lambda run=run: run.figure("overview"))
        svg = run.figure("overview").svg.encode()
        sizes = f"{len(svg) / 1000:.0f} kB, {len(gzip.compress(svg)) / 1000:.0f} kB gzipped"
        print(f"drawing {len(run.source_tokens)} tokens: {1000 * seconds:.0f} ms, {sizes}")


def playing() -> None:
    with servers.the_app() as app, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for theme in ("light", "dark"):
            page.goto(f"{app.url}/?{urlencode({'text': TWELVE_TOKENS, 'theme': theme})}")
            page.wait_for_function("document.querySelector('.flow') && window.Plotly", timeout=120_000)
            gaps = sorted(after - before for before, after in pairwise(page.evaluate(PLAY)))
            rate, slow = 1000 * len(gaps) / sum(gaps), gaps[int(0.95 * len(gaps))]
            print(f"Play, {theme}: {rate:.0f} frames a second; 95% of frames within {slow:.0f} ms")


if __name__ == "__main__":
    drawing()
    playing()
