"""A link for each parameter, opened in a browser on the release's tiny model."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import servers
from tests.conftest import unavailable

pytestmark = pytest.mark.slow

CROSS = {"stage": "cross-attention", "layer": 1, "head": 2, "step": 3}
EXPERIMENTS = (
    "order mask source scaling heads parts choice training "
    "switches sampling target beams lens roles attribution compare"
)


@pytest.fixture(scope="module")
def opened(stored):
    if not (path := servers.chromium_path()):
        unavailable("needs Chromium on the PATH, or named by the CHROMIUM variable")
    with sync_playwright() as playwright, servers.the_app("--model", stored / "model") as app:
        page = playwright.chromium.launch(executable_path=path, args=servers.QUIET).new_page()

        def opened(**parameters):
            page.goto(f"{app.url}/?{urlencode({'text': '赤いネコです。', 'lang': 'en'} | parameters)}")
            page.wait_for_selector("[data-id=text]", state="attached", timeout=120_000)
            return page

        yield opened


@pytest.mark.parametrize(
    ("parameters", "selector", "shown"),
    [
        ({"model": "model", "task": "translate"}, ".output output", "A red cat."),
        ({"model": "bundled", "text": "Birds sing."}, ".output output", "鳥"),
        ({"stage": "tokens", "token": 2}, ".summary", "“ネ”"),
        ({"stage": "tokens", "token": 2, "lang": "ja"}, ".summary", "「ネ」"),
        ({**CROSS, "part": "lines", "query": 2}, ".summary", "“A”"),
        ({**CROSS, "query": 2, "key": 3}, ".worked dd >> nth=-1", "= 0.020"),
        ({"stage": "encoder-ffn", "layer": 1, "token": 1, "unit": 7}, ".worked", "Unit 7"),
        ({"off": "ffn,cross.1.2"}, ".output output", "AAAAA red red "),
        ({"target": "A blue dog."}, ".output output", "A blue dog."),
        ({"prefix": "272.272"}, ".output output", "red red"),
        ({"temperature": 2.5, "top_k": 20, "top_p": 0.95, "seed": 4}, ".output output", "A rednanaW"),
        ({"untrained": 1}, ".banner", "Untrained"),
        ({"experiment": "training", "guess": 4, "point": 3}, ".summary", "50 updates"),
        ({"experiment": "compare", "other": "青いイヌです。"}, ".shell", "A blue dog."),
    ],
)
def test_a_link_shows_what_it_names(opened, parameters, selector, shown):
    expect(opened(**parameters).locator(selector)).to_contain_text(shown, timeout=30_000)


def test_the_settings_in_a_link(opened):
    page = opened(theme="dark", present=1)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("[data-id=leave]")).to_be_visible()
    expect(opened(experiment="beams", beams=3).locator("input[name=beams]")).to_have_value("3")
    page = opened(task="question", text="Anna has a cat.", question="Who has a cat?")
    expect(page.locator("[data-id=question]")).to_have_value("Who has a cat?")


def test_every_experiment_opens(opened):
    titles = set()
    for name in EXPERIMENTS.split():
        page = opened(experiment=name, guess=4)
        expect(page.locator(".summary")).not_to_be_empty(timeout=30_000)
        titles.add(page.inner_text("h1"))
    assert len(titles) == len(EXPERIMENTS.split())
