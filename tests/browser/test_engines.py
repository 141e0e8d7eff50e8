"""One short walk through the app and the lesson file, in each browser engine."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import explorer
from explorer.locales import say
from tests.browser.support.engines import ENGINES
from tests.browser.support.visitor import SETTLED

SENTENCE = "My sister reads a book."
WATCH = """window.errors = [];
addEventListener('error', event => errors.push(event.message));
addEventListener('unhandledrejection', event => errors.push(String(event.reason)));
// A saved picture is opened instead of downloaded.
HTMLAnchorElement.prototype.click = function () { window.saved = new Image(); saved.src = this.href; };"""


class Walker:
    def __init__(self, driver):
        self.driver = driver

    def wait_for(self, expression):
        waiting = WebDriverWait(self.driver, 90, poll_frequency=0.1)
        waiting.until(lambda driver: driver.execute_script(f"return Boolean({expression})"), expression)
        return self

    def settle(self):
        return self.wait_for(f"({SETTLED})()")

    def open(self, url):
        self.driver.get(url)
        self.driver.execute_script(WATCH)
        return self.settle()

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector):
        self.find(selector).click()
        return self.settle()

    def text(self, selector):
        return self.find(selector).get_property("textContent").strip()

    def trouble(self):
        notices = self.driver.find_elements("css selector", "[role=alert], .passing, #too-old:not([hidden])")
        return self.driver.execute_script("return errors") + [notice.text for notice in notices]


@pytest.fixture(scope="module", params=ENGINES, ids=lambda engine: engine.__name__)
def walker(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SE_OFFLINE", "true")  # Selenium downloads no driver,
        patch.setenv("SE_AVOID_STATS", "true")  # and reports nothing
        with request.param() as driver:
            driver.set_window_size(1280, 900)
            yield Walker(driver)


def test_the_app(walker, app, bundled):
    box = walker.open(f"{app}/?lang=en").find("[data-id=text]")
    box.send_keys(Keys.CONTROL, "a")
    box.send_keys(SENTENCE, Keys.ENTER)
    walker.wait_for("location.search.includes('sister')").settle()
    assert walker.text(".output output") == explorer.run(bundled, SENTENCE).text
    assert walker.text(".recent option") == SENTENCE

    titles = {walker.click("[data-id=next]").text("h1") for _ in range(4)}
    assert len(titles) == 4
    walker.click("[data-id=section4]").click(".tabs [data-go*='part=heads']")
    walker.wait_for("!document.getAnimations().length")
    ActionChains(walker.driver).move_to_element(walker.find(".nsewdrag")).pause(0.2).click().perform()
    walker.wait_for("document.querySelector('.worked dd')").settle()

    assert walker.click("[data-id=explain]").click(".term").find(".entry:popover-open").text
    walker.click("[data-id=menu]").click("[data-save=png]").wait_for("window.saved?.naturalWidth > 1000")
    assert walker.click("[data-id=lang-ja]").text("[data-id=submit]") == say("ja", "task.translate.submit")
    assert walker.click("[data-id=menu]").click("[data-id=task2]").text(".output output")
    assert (
        walker.click("[data-id=menu]").click("[data-id=task1]").find("[data-id=text]").get_property("value")
        == SENTENCE
    )
    assert walker.trouble() == []


def test_the_lesson_file(walker, small_lesson_file):
    first = walker.open(small_lesson_file.as_uri()).text("h1")
    assert walker.click("[data-id=section4]").click(".tabs [data-go*='part=heads']").text("h1") != first
    assert walker.wait_for("document.querySelector('.hm image')?.getBBox().width > 100").trouble() == []
