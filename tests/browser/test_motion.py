"""Each transition moves, shows no untrue number meanwhile, and ends on what a fresh load shows."""

import pytest

from tests.browser.test_walk import MARKS

TEXT = "私は昨日、駅で友達に会いました。"
# Every animation waits for the test, so that nothing here depends on the machine's speed.
HOLD = """window.held = [];
const animate = Element.prototype.animate;
Element.prototype.animate = function (...given) {
    const animation = animate.apply(this, given);
    animation.pause();
    held.push(animation);
    return animation;
};"""
# What is in flight at a moment, and the picture's numbers that can be seen then.
AT = """time => {
    for (const animation of held) if (animation.playState === "paused") animation.currentTime = time;
    const seen = selector => [...document.querySelectorAll(selector)]
        .filter(one => one.checkVisibility({opacityProperty: true}));
    const numbers = selector => seen(selector).map(one => one.textContent).filter(t => /^−?\\d/.test(t));
    return {
        boxes: seen('.motion > div').map(one => one.getBoundingClientRect().toJSON()),
        flying: numbers('.motion text'),
        numbers: numbers('.picture text'),
        bars: seen('.barlayer .point path').length,
        barNumbers: seen('.barlayer .point text').length,
    };
}"""
LONGEST = "Math.max(0, ...document.getAnimations().map(one => one.effect.getComputedTiming().endTime))"
FINISH = "held.splice(0).forEach(one => one.finish())"
# By the screen that each leads to: at least so many copies fly in the picture, and numbers wait for them.
SCRIPT = {
    "tokens main": (13, True),
    "encoder-embedding sum": (2, False),
    "encoder-attention scores": (6, True),
    "encoder-attention mix": (2, False),
    "encoder-attention-norm add": (2, True),
    "encoder-attention-norm one-size": (5, False),
    "encoder-attention-norm histogram": (1, True),
    "masked-attention mask": (2, False),
    "softmax main": (5, True),
    "next-token main": (1, False),
}


def held(visit, **view):
    visitor = visit(moving=True, **view)
    visitor.page.evaluate(f"() => {{ {HOLD} }}")
    visitor.page.wait_for_function("window.Plotly")
    return visitor


def at(visitor, time):
    return visitor.page.evaluate(AT, time)


def screen(visitor):
    return f"{visitor.view['stage']} {visitor.view.get('part', 'main')}"


def test_every_transition_of_the_tour(visit):
    visitor, still, moved = held(visit, text=TEXT, tour="full"), visit(text=TEXT, tour="full"), set()
    page = visitor.page
    while "next-token main" not in moved:
        name = screen(visitor.press("PageDown"))
        assert page.evaluate(LONGEST) < 600
        early, late, ended = at(visitor, 80), at(visitor, 470), at(visitor, 599)
        for frame in (early, late):
            assert frame["flying"] == [] and frame["barNumbers"] <= frame["bars"], name
        if name in SCRIPT:
            copies, numbers_wait = SCRIPT[name]
            floor = page.locator(".summary").bounding_box()["y"]
            assert sum(box["top"] < floor for box in late["boxes"]) >= copies, name
            assert early["boxes"] != late["boxes"] and ended["boxes"] == []
            assert len(early["numbers"]) < len(ended["numbers"]) or not numbers_wait, name
            moved.add(name)

        page.evaluate(FINISH)
        page.wait_for_selector(".motion:empty", state="attached")
        # The other browser asks for no motion; test_walk.py holds that to a fresh load.
        assert still.press("PageDown").page.evaluate("document.getAnimations().length") == 0
        assert page.evaluate(MARKS) == still.page.evaluate(MARKS), name
    assert moved == set(SCRIPT)


@pytest.mark.parametrize("size", [(1280, 720), (390, 800)], ids=["desktop", "phone"])
def test_what_went_out_travels_to_where_it_comes_in(visit, size):
    visitor = held(visit, size=size, stage="encoder-ffn", layer=1, tour="full")
    strips = visitor.page.locator(".carried [data-key]")
    visitor.page.evaluate("document.querySelector('.output').scrollIntoView()")
    key, left = strips.nth(1).get_attribute("data-key"), strips.nth(1).bounding_box()["x"]
    visitor.press("PageDown")
    assert strips.first.get_attribute("data-key") == key
    assert at(visitor, 0)["boxes"][0]["x"] == pytest.approx(left, abs=2)
    assert at(visitor, 559)["boxes"][0]["x"] == pytest.approx(strips.first.bounding_box()["x"], abs=2)


def test_motion_never_holds_up_a_press_and_is_not_replayed(visit):
    visitor = held(visit).press("PageDown")
    assert at(visitor, 100)["boxes"]
    for _ in range(5):
        visitor.page.keyboard.press("PageDown")
    assert visitor.settle().text(".count").startswith("7 /")
    assert visitor.control("lang-ja").page.evaluate("document.getAnimations().length") == 0
    assert visitor.pick("head", 1).page.evaluate("document.getAnimations().length") == 0
