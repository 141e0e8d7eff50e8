"""Only typing replaces typing. For a longer or another walk, set WALK_STEPS and WALK_SEED."""

import json
import os
import random
from collections import defaultdict
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from explorer.locales import say
from explorer.page.controls import Controls
from tests.browser.support.visitor import Visitor

STEPS = int(os.environ.get("WALK_STEPS", 40))
SEED = int(os.environ.get("WALK_SEED", 0))
TASKS = {"translate": "task1", "question": "task2", "continue": "task3"}
PASSAGE = "花子は金魚を飼っています。\n弟はインコを飼っています。"


def recent(visitor):
    """The texts of each entry in the menu."""
    options = visitor.page.locator(".recent option:not([data-id])")
    return [dict(parse_qsl(query)) for query in options.evaluate_all("all => all.map(one => one.value)")]


def choose(visitor, task):
    visitor.page.dispatch_event(f"[data-id={TASKS.get(task, 'task4')}]", "click")
    return visitor.settle()


def pick(visitor, label):
    visitor.page.select_option("[data-id=examples]", label=label)
    return visitor.settle()


def new_tab(visitor):
    tab = Visitor(visitor.page.context, visitor.url)
    tab.errors, tab.outside = visitor.errors, visitor.outside
    return tab.open()


def task_of(visitor):
    return visitor.view.get("task", "translate")


def test_a_random_walk_loses_nothing_that_was_typed(visit):
    rng, way = random.Random(SEED), []
    tabs = [visitor := visit(locale="ja")]
    typed = defaultdict(list)  # in each task, by any tab
    expected = defaultdict(set)  # what a tab may reopen a task on, besides the latest of any tab

    def check(task):
        if typed[task]:
            assert visitor.field() in expected[visitor, task] | {typed[task][-1]}, way
            assert [one["text"] for one in recent(visitor)] == typed[task][::-1][:10], way

    kinds = ["type"] * 4 + ["task"] * 4 + ["link", "back", "next", "example"] * 2 + ["tab", "reload"]
    for n in range(STEPS):
        way.append(kind := rng.choice(kinds))
        task = task_of(visitor)
        if kind == "type":
            visitor.page.fill("[data-id=text]", text := f"猫が{n}匹います。")
            visitor.control("submit")
            typed[task].append(text)
            expected[visitor, task] = {text}
        elif kind == "task":
            choose(visitor, task := rng.choice([other for other in TASKS if other != task]))
            check(task)
        elif kind == "link":
            named = rng.choice([{}, {"text": "犬が走る。", "question": "何が走る？"}])
            linked = rng.choice(list(TASKS))
            named.pop("question" if linked != "question" else "", None)
            visitor.jump(task=linked, stage="tokens", **named).control("next")
        elif kind == "back" and visitor.page.evaluate("navigation.canGoBack"):
            visitor.page.go_back()
            visitor.settle()
        elif kind == "next":
            visitor.press("PageDown")
        elif kind == "example":
            pick(visitor, visitor.page.locator("[data-id=examples] > option").last.text_content())
        elif kind == "reload":
            visitor.reload()
        elif kind == "tab":
            tabs += [new_tab(visitor)] if len(tabs) == 1 else []
            (visitor := tabs[tabs[0] is visitor]).page.bring_to_front()
        # A tab that shows another's latest text may go on with it.
        if typed[task := task_of(visitor)] and visitor.field() == typed[task][-1]:
            expected[visitor, task].add(visitor.field())

    visitor = new_tab(visitor)
    for task in reversed(TASKS):
        choose(visitor, task)
        check(task)
    assert sum(map(bool, typed.values())) > 1


def test_recent_texts_are_in_the_examples_menu_until_they_are_cleared(visit):
    visitor = visit()
    newcomers = visitor.page.inner_html("[data-id=examples]")
    assert recent(visitor.control("submit")) == []
    visitor.type("Birds sing.").type("<b>Dogs</b> & cats").page.fill("[data-id=text]", "A draft")
    assert pick(visitor, "Birds sing.").view["text"] == visitor.field() == "Birds sing."
    assert visitor.page.locator(".recent option").all_text_contents()[:3] == [
        "Birds sing.", "A draft", "<b>Dogs</b> & cats",
    ]  # fmt: skip
    choose(visitor, "continue").type("Birds fly").page.fill("[data-id=text]", "Birds swim")
    assert recent(visitor.jump()) and recent(visitor.jump(task="continue"))[0] == {"text": "Birds swim"}

    pick(visitor, f"✕ {say('en', 'ui.clear_recent')}")
    assert "Birds" not in visitor.page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")
    assert choose(visitor, "translate").page.inner_html("[data-id=examples]") == newcomers


def test_a_blank_made_by_a_click_stays_and_the_one_press_example_is_the_example(visit):
    visitor = visit(task="fill", lang="ja").type("猫が＿を食べた。").control("piece1")
    edited, example = visitor.field(), choose(visitor, "question").field("question")
    assert visitor.type("", "question").trouble() and choose(visitor, "fill").field() == edited
    visitor.jump(stage="cross-attention", part="reading", text="雨が降る。", lang="ja").control("other-task")
    assert visitor.field("question") == example and visitor.trouble() == []
    assert visitor.control("other-task").field() == "雨が降る。"


def test_chat_keeps_its_message_when_it_is_sent_as_plain_text(show):
    page = show(task="chat", model="", text="Hello there")
    for way in Controls(page).ways_to_prompt():
        assert page.view.following(way.go).text == "Hello there"


@pytest.mark.parametrize("areas", [("localStorage", "sessionStorage"), ("localStorage",)], ids=["tab", "new"])
def test_what_the_second_release_stored_opens_whole(visit, areas):
    stored = json.loads((Path(__file__).parent / "support/stored-release-2.json").read_text(encoding="utf-8"))
    visitor = visit()
    for area in ("localStorage", "sessionStorage"):
        visitor.page.evaluate(
            f"all => Object.assign(({area}.clear(), {area}), all)", stored[area] if area in areas else {}
        )
    visitor.open(**dict(parse_qsl(stored["address"][1:])))
    assert visitor.field() == ("書きかけの文" if "sessionStorage" in areas else "兄は傘を買った。")
    assert recent(visitor) == [{"text": "書きかけの文"}, {"text": "兄は傘を買った。"}]
    choose(visitor.jump(), "question")
    assert (visitor.field(), visitor.field("question")) == (PASSAGE, "弟は何を飼っていますか。")
    assert choose(visitor, "continue").field() == "Tom & Mary like"
    assert choose(visitor, "fill").field() == "猫が＿を食べた。"
    assert choose(visitor, "translate").view.items() >= {"text": "兄は傘を買った。", "step": "2"}.items()
