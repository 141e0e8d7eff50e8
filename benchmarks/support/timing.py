"""Timing inside the browser, from the visitor's press to the frame after the page is ready."""

from collections.abc import Callable

from playwright.sync_api import Page

TIMER = """([type, ready]) => {
    window.painted = new Promise(resolve => addEventListener(type, event => {
        const done = () => resolve(performance.now() - event.timeStamp);
        const look = () => eval(ready)() ? setTimeout(done) : requestAnimationFrame(look);
        requestAnimationFrame(look);
    }, {capture: true, once: true}));
}"""


def press(page: Page, key: str, ready: str, pause: int = 300) -> float:
    """In milliseconds. `ready` is a JavaScript function."""
    return _timed(page, "keydown", lambda: page.keyboard.press(key), ready, pause)


def click(page: Page, selector: str, ready: str, pause: int = 300, held: int = 0) -> float:
    """From the button's release, after it was `held` down for that many milliseconds."""
    return _timed(page, "click", lambda: page.click(selector, delay=held), ready, pause)


def _timed(page: Page, event: str, act: Callable[[], None], ready: str, pause: int) -> float:
    page.bring_to_front()
    page.wait_for_timeout(pause)
    page.evaluate(TIMER, [event, ready])
    act()
    return float(page.evaluate("window.painted"))
