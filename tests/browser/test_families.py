"""The whole tour, on a tiny random model of each of the less usual kinds."""

import pytest

import explorer
from explorer.lesson.navigation import tour
from explorer.model.description import describe
from tests import servers

TEXTS = {
    "qwen3": "the dog saw a",
    "llama3": "the dog saw a",
    "gpt2-rinna": "私は猫が",
    "mt5": "私は猫が好きです。",
    "bert-japanese": "図書館で＿を読みました。",
}


@pytest.fixture(scope="module")
def with_families(browser, tiny_folder):
    with servers.the_app(*(word for name in TEXTS for word in ("--model", tiny_folder(name)))) as running:
        yield running.url


@pytest.mark.parametrize("name", TEXTS)
def test_next_walks_the_whole_tour(visit, with_families, tiny_folder, name):
    route = tour.route(describe(explorer.load(tiny_folder(name)).model.config), full=True)
    ahead = {(stage.name, part) for stage, part in route if part not in ("flow", "recap")}
    visitor = visit(with_families, model=name, text=TEXTS[name], tour="full")
    while ahead:
        assert not visitor.page.locator("[data-id=next][aria-disabled]").count(), ahead
        view = visitor.press("PageDown").view
        assert visitor.trouble() == [] and visitor.text("h1") and visitor.text(".summary"), view
        ahead.discard((view["stage"], view.get("part", "main")))


@pytest.mark.parametrize(("name", "part"), [("qwen3", "qk-norm"), ("llama3", "slowing")])
def test_a_bar_opens_its_arithmetic(visit, with_families, name, part):
    view = {"model": name, "task": "chat", "text": "the dog", "stage": "masked-attention", "part": part}
    visitor = visit(with_families, size=(390, 720), **view).click(".drawing [data-go='unit=3']")
    assert visitor.view["unit"] == "3" and "÷" in " ".join(
        visitor.page.locator(".worked dd").all_inner_texts()
    )
