"""Makes the READMEs' screenshots: `python -m docs.images.make_screens`."""

from pathlib import Path

from benchmarks.support.common import chromium
from tests import servers
from tests.browser.support.visitor import Visitor

SUFFIXES = {"en": ".png", "ja": ".ja.png"}
LINKS = {
    "qkv": {"stage": "encoder-attention", "part": "qkv"},
    "cross-attention": {"stage": "cross-attention"},
    "ffn": {"stage": "encoder-ffn", "theme": "dark"},
    "order": {"experiment": "order", "guess": "4"},
}


def main() -> None:
    with servers.the_app() as app, chromium() as browser:
        context = browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        visitor = Visitor(context, app.url)
        for lang, suffix in SUFFIXES.items():
            for name, link in LINKS.items():
                visitor.open(**{"lang": lang, "theme": "light"} | link)
                visitor.page.screenshot(path=Path(__file__).with_name(name + suffix))


if __name__ == "__main__":
    main()
