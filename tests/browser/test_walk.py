"""Arriving equals reloading. For a longer or another walk, set WALK_STEPS and WALK_SEED."""

import io
import os
import random
from urllib.parse import urlsplit

import pytest
from PIL import Image, ImageChops

STEPS = int(os.environ.get("WALK_STEPS", 16))
SEED = int(os.environ.get("WALK_SEED", 0))
MOST_UNCHECKED = 3  # a fresh load costs many steps, and leftovers outlast them
SENTENCES = [
    "I went to the park yesterday.",
    "駅はどこですか。",
    "Hi.",
    "私は昨日、駅で友達に会ってから、図書館で本を読み、公園で犬と一緒に走りました。",
    "a <b> & $5",
]
CLICKS = {
    "tab": ".tabs button",
    "map": ".map g[data-go]",
    "experiment": "[data-id^=what-if], [data-id=lab], [data-id=lesson], .lists button",
    "control": ".words button[data-go], .drawing [data-go], .banner button",
    "language or theme": "[data-id^=lang-], [data-id=theme]",
    "back or next": "[data-id=next], [data-id=back]",
}
# Where the visitor has scrolled to, or left the focus, is theirs and no part of the view.
TIDY = """() => {
    document.activeElement.blur();
    for (const element of document.querySelectorAll('*'))
        if (element.scrollTop || element.scrollLeft) element.scrollTo(0, 0);
}"""
# Each visible mark and word: what it is, where, and in what colour.
MARKS = """() => [...document.querySelectorAll('.shell :not(.hoverlayer *, defs *)')].flatMap(element => {
    const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
    if (element.childElementCount && !element.matches('text, p, dd, h1')) return [];
    if (!(box.width + box.height)) return [];
    const place = [box.x, box.y, box.width, box.height].map(Math.round);
    const picture = element.href?.baseVal ?? element.getAttribute('d');
    const shown = element.value || element.textContent;
    const fill = style.fill.replace(/#.*/, '');  // a gradient's id is random
    return [[element.localName, shown, ...place, fill, style.stroke, style.opacity, picture].join(' | ')];
})"""


def drawn(visitor):
    visitor.page.mouse.move(0, 0)
    visitor.page.wait_for_function("!document.getAnimations().length")
    visitor.page.evaluate(TIDY)
    marks = visitor.page.evaluate(MARKS)
    visitor.page.evaluate("document.querySelector('.picture').scrollIntoView()")
    return marks, Image.open(io.BytesIO(visitor.page.screenshot())).convert("RGB")


def assert_as_if_reloaded(visitor, fresh, way):
    stored = visitor.page.evaluate("({...localStorage})")  # a reload keeps the recent texts
    fresh.page.evaluate("stored => void Object.assign(localStorage, stored)", stored)
    fresh.page.goto(f"{fresh.url}/?{urlsplit(visitor.page.evaluate('location.href')).query}")
    (marks, pixels), (fresh_marks, fresh_pixels) = drawn(visitor), drawn(fresh.settle())
    assert visitor.trouble() == fresh.trouble() and len(marks) > 20
    assert marks == fresh_marks, (way, visitor.view)
    # Edges are smoothed a little differently when only a part of the window is painted again.
    difference = ImageChops.difference(pixels, fresh_pixels).convert("L")
    assert sum(difference.histogram()[64:]) == 0, (way, visitor.view)


def take_a_step(visitor, rng):
    page, kind = visitor.page, rng.choice([*CLICKS, "tab", "map", "picker", "chart", "typing", "history"])
    if kind == "typing":
        visitor.type(text := rng.choice(SENTENCES))
        return text
    if kind == "history" and page.evaluate("navigation.canGoBack"):
        page.go_back()
    elif kind == "picker" and (pickers := page.locator(".picker select").all()):
        picker = rng.choice(pickers)
        picker.select_option(index=rng.randrange(picker.locator("option").count()))
    elif kind == "chart" and (panels := page.locator(".nsewdrag").all()):
        box = (panel := rng.choice(panels)).bounding_box()
        spot = {"x": box["width"] * rng.uniform(0.1, 0.9), "y": box["height"] * rng.uniform(0.1, 0.9)}
        panel.click(position=spot, force=True)
    elif kind in CLICKS and (choices := page.locator(CLICKS[kind]).all()):
        choice = rng.choice(choices)
        kind = choice.get_attribute("data-go") or kind
        if "passage" not in kind:  # that experiment needs another model
            choice.dispatch_event("click")
    else:
        return take_a_step(visitor, rng)
    visitor.settle()
    return kind


@pytest.mark.parametrize("size", [(1280, 720), (390, 800)], ids=["desktop", "phone"])
def test_a_random_walk(visit, size):
    rng, way = random.Random(f"{SEED} {size}"), []
    visitor, fresh = visit(size=size, moving=True), visit(size=size)
    while len(way) < STEPS:
        way += [take_a_step(visitor, rng) for _ in range(rng.randint(1, MOST_UNCHECKED))]
        assert_as_if_reloaded(visitor, fresh, way[-10:])


def test_the_ways_that_once_left_labels_and_colour_bars_behind(visit):
    visitor, fresh = visit(experiment="lens"), visit()
    assert_as_if_reloaded(visitor.control("next").type(SENTENCES[0]), fresh, "labels")
    visitor.open(stage="encoder-attention", part="grid").click(".tabs [data-go*='part=heads']")
    assert_as_if_reloaded(visitor, fresh, "colour bar")
