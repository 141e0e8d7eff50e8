"""The way in for beginners, and for those without a mouse."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from explorer.locales import say


def tab_to(visitor, selector):
    for _ in range(150):
        visitor.page.keyboard.press("Tab")
        if visitor.page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return visitor
    pytest.fail(f"Tab never reaches {selector}")


def test_formulas_are_off_until_asked_for_and_then_stay(visit):
    visitor = visit()
    assert visitor.page.locator(".formula").count() == 0
    assert say("en", "label.shapes") in visitor.control("formula").text(".formula")
    assert say("en", "label.shapes") not in visitor.press("PageDown").text(".formula")
    assert visit(**visitor.view).text(".formula") == visitor.text(".formula")
    assert "formula" not in visitor.control("formula").view


def test_the_page_can_be_worked_by_keyboard_alone(visit):
    visitor = visit(lang="ja")
    tab_to(visitor, "[data-id=text]").page.keyboard.type("Birds sing.")
    assert visitor.press("Enter").view["text"] == "Birds sing."
    assert tab_to(visitor, "[data-id=section4]").press("Enter").view["stage"] == "cross-attention"
    tab_to(visitor, "[data-id=explain]").press("Enter")
    assert tab_to(visitor, "[data-id=arithmetic]").press("Enter").text(".worked dd")
    tab_to(visitor, ".explanation .term").press("Enter")
    term = visitor.page.get_attribute(":focus", "popovertarget").removeprefix("term-")
    expect(visitor.page.locator(":popover-open")).to_contain_text(say("ja", f"glossary.{term}.meaning"))
    assert visitor.press("Escape").page.locator(":popover-open").count() == 0
    assert tab_to(visitor, "[data-go^='part=lines']").press("Space").view["part"] == "lines"
    assert tab_to(visitor, "[data-id=head]").press("End").press("Home").view["head"] == "1"
    tab_to(visitor, "[data-id=menu]").press("Enter")
    assert tab_to(visitor, "[data-id=task2]").press("Enter").view["task"] == "question"
    expect(visitor.page.locator("[data-id=menu]")).to_be_focused()


def test_a_presenter_can_still_type_and_change_tabs(visit):
    visitor = visit(stage="encoder-attention", present=1).type("雨が降る。")
    assert visitor.page.is_visible(".output output") and not visitor.page.is_visible(".top")
    assert (
        visitor.tab("lines").view.items() >= {"present": "1", "part": "lines", "text": "雨が降る。"}.items()
    )


def test_a_cell_of_a_key_opens_its_row_times_its_column(visit):
    visitor = visit(stage="encoder-attention", part="qkv")
    key = visitor.chart("data.filter(trace => trace.z)[1]")
    visitor.click_chart(key["x"][1] + 5, key["y"][0] + 5)
    assert visitor.text(".worked h2") == "K, dimension 2"
    assert float(visitor.text(".worked dd").split()[-1].replace("−", "-")) == round(key["z"][0][1], 2)


def test_a_tap_on_a_rows_label_follows_that_token(visit):
    assert visit(stage="encoder-attention").click(".ytick text >> nth=4").view["token"] == "5"


@pytest.mark.parametrize(
    ("scheme", "size", "lang"),
    [("light", (1280, 720), "en"), ("dark", (1280, 720), "ja"), ("light", (390, 800), "ja")],
)
def test_axe_finds_nothing_serious(visit, scheme, size, lang):
    visitor, found = visit(scheme=scheme, size=size, lang=lang), {}
    assert Axe().run(visitor.control("explain").control("menu").page, ".shell").response["violations"] == []
    visitor.press("Escape")
    for view in (
        {},
        {"stage": "tokens", "formula": 1, "off": "ffn"},
        {"stage": "encoder-attention", "key": 2, "text": "はい、" * 20},
        {"stage": "encoder-output", "part": "senses", "present": 1},
        {"stage": "overview", "part": "sizes"},
        {"experiment": "order"},
        {"experiment": "sampling"},
        {"model": "bundled-tiny", "stage": "cross-attention", "part": "numbers"},
    ):
        violations = Axe().run(visitor.jump(lang=lang, **view).page).response["violations"]
        found |= {
            one["id"]: (view, [node["html"][:150] for node in one["nodes"][:3]])
            for one in violations
            if one["impact"] in ("serious", "critical")
        }
    assert found == {}
