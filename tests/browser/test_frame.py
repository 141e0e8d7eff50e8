"""The frame's promises, measured on every screen of the short tour: few controls, and everything in sight."""

from statistics import median

import pytest

from explorer.page.controls import Controls

TWELVE_TOKENS = {
    "ja": "私は昨日、駅で友達に会いました。",
    "en": "My sister bought a new bag at the small shop yesterday.",
}
PHONE, PROJECTOR = (390, 720), (1280, 720)
CONTROLS = """() => [...document.querySelectorAll('.shell :is(a, button, input, select, summary, textarea)')]
    .filter(one => one.checkVisibility() && !one.closest('.picture, .map, .term')).length"""
# Those that reach above the window or under the steps, or that scroll inside themselves.
OUT_OF_SIGHT = """() => ['.input', 'h1', '.picture', '.drawing', '.summary'].filter(name => {
    const one = document.querySelector(name), box = one.getBoundingClientRect();
    const floor = document.querySelector('.steps').getBoundingClientRect().top;
    const scrolls = name === '.drawing' && one.scrollHeight > one.clientHeight + 1;
    return scrolls || box.top < 0 || box.bottom > floor + 1 || box.right > innerWidth;
})"""
# The picture's words, each with its size as drawn.
WORDS = """() => [...document.querySelectorAll('.picture :is(text, td, th)')]
    .filter(one => one.textContent.trim() && one.getBoundingClientRect().width)
    .map(one => {
        const {a, b} = one.getScreenCTM?.() ?? {a: 1, b: 0};
        return [one.textContent, parseFloat(getComputedStyle(one).fontSize) * Math.hypot(a, b)];
    })"""


def tour(visitor):
    """Stops on each screen, and yields its name."""
    while True:
        yield " ".join(visitor.view.get(name, "") for name in ("stage", "part")).strip() or "overview"
        if visitor.page.locator("[data-id=next][aria-disabled]").count():
            return
        visitor.press("PageDown")


@pytest.mark.parametrize("lang", TWELVE_TOKENS)
def test_on_a_phone_every_screen_is_in_sight_at_once(visit, lang):
    visitor = visit(size=PHONE, touch=True, lang=lang, text=TWELVE_TOKENS[lang])
    hidden = {name: visitor.page.evaluate(OUT_OF_SIGHT) for name in tour(visitor)}
    assert {name: parts for name, parts in hidden.items() if parts} == {}


@pytest.mark.parametrize("lang", TWELVE_TOKENS)
def test_present_gives_the_picture_most_of_the_screen_and_large_words(visit, lang):
    visitor, small = visit(size=PROJECTOR, lang=lang, text=TWELVE_TOKENS[lang], present=1), {}
    for name in tour(visitor):
        box = visitor.page.locator(".picture").bounding_box()
        assert box["width"] * box["height"] >= 0.6 * PROJECTOR[0] * PROJECTOR[1], name
        small[name] = [word for word in visitor.page.evaluate(WORDS) if word[1] < 15.99][:3]
    assert {name: words for name, words in small.items() if words} == {}


def test_the_median_screen_has_few_controls(visit):
    visitor = visit(text=TWELVE_TOKENS["ja"])
    counts = [visitor.page.evaluate(CONTROLS) for _ in tour(visitor)]
    print(f"controls: median {median(counts)}, most {max(counts)}")
    assert median(counts) <= 20


@pytest.mark.slow
def test_every_picker_changes_its_screen(show):
    def drawn(page):
        screen = page.screen
        return screen.chart and screen.chart.spec(), screen.drawing and screen.drawing.svg, screen.grid

    def after(page, change):
        return show(**page.view.following(change).parameters())

    page, idle = show(text=TWELVE_TOKENS["ja"]), []
    while True:
        controls = Controls(page)
        for name, options in controls.pickers(page.scene).items():
            if all(drawn(after(page, one.go)) == drawn(page) for one in options if not one.current):
                idle.append((page.scene.stage.name, page.scene.part, name))
        if not controls.progress().next:
            break
        page = after(page, controls.progress().next)
    assert idle == []
