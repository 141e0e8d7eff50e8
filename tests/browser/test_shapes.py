"""GPT and BERT on the page, and the tour that compares them with the translator."""

import pytest

import explorer
from explorer.lesson.navigation import tour
from explorer.model.description import describe
from tests import servers
from tests.fake_hub import fake_hub

TINY = {"gpt2": "the dog saw", "llama": "the dog saw", "bert": "the dog ＿ a fish."}


@pytest.fixture(scope="module")
def offline(browser, tiny_folder, tmp_path_factory):
    listed = [word for name in TINY for word in ("--model", tiny_folder(name))]
    with (
        fake_hub({}, tmp_path_factory.mktemp("hub")) as hub,
        servers.the_app("--model", "bundled", *listed, **hub.environment) as app,
    ):
        yield app.url
        assert hub.requests == []


@pytest.mark.parametrize("model", ["bundled-gpt", "bundled-bert", *TINY])
def test_every_stage_opens_from_the_map(visit, offline, tiny_folder, model):
    text = TINY.get(model) or ("駅の前で" if model == "bundled-gpt" else "駅の＿で会いましょう。")
    run = explorer.run(explorer.load(tiny_folder(model) if model in TINY else model), text, max_tokens=30)
    visitor = visit(offline, model=model).type(text)
    assert "".join(visitor.output.split()) == "".join(run.text.split()) or model == "bert"
    seen = set()
    for n in range(visitor.page.locator(".map .block").count()):
        visitor.page.locator(".map .block").nth(n).click()
        seen.add(visitor.settle().view["stage"])
        assert visitor.trouble() == [] and visitor.text(".summary")
    assert seen == {stop.stage.name for stop in tour.every_stop(describe(run.checkpoint.config))}


def test_a_click_makes_a_blank(visit):
    visitor = visit().control("task4").type("The dog ran home.")
    assert "no blank" in visitor.trouble()[0]
    assert visitor.control("piece2").field() == "The ＿ ran home." and visitor.trouble() == []
    assert visitor.control("piece4").page.locator(".output .blank").count() == 2


def test_a_clicker_goes_through_the_comparison_offline(visit, offline):
    visitor = visit(offline, locale="ja-JP", text="犬が走る。", stage="next-token", part="recap").control(
        "sequel"
    )
    titles, downloads = [visitor.text("h1")], 0
    while not visitor.page.locator("[data-id=next][aria-disabled]").count():
        titles.append(visitor.press("PageDown").text("h1"))
        downloads += visitor.page.locator("[data-id=download]").count()
        assert visitor.trouble() == []
    assert len(set(titles)) == 9 and downloads == 2 and visitor.field() == "犬が走る。"
    assert "shapes" not in visitor.control("lesson").view
