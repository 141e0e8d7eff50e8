"""Nothing typed is lost, and a view travels whole."""

import shutil
import subprocess

from playwright.sync_api import expect

from explorer.locales import say
from tests import servers
from tests.browser.support.visitor import Visitor
from tests.conftest import unavailable

PASSAGE = "Hana keeps three goldfish.\nHer brother Jun keeps a parrot."
TOO_LONG_FOR_A_URL = "猫" * 4000
NO_STORAGE = """for (const name of ['localStorage', 'sessionStorage']) {
    const storage = window[name];  // Streamlit needs it; only the page's own scripts are refused
    Object.defineProperty(window, name, {get() {
        if (new Error().stack.includes('/explorer/scripts/')) throw new DOMException('', 'SecurityError');
        return storage;
    }});
}"""


def draft(visitor, text, name="text"):
    visitor.page.fill(f".shell [name={name}]", text)
    visitor.page.evaluate("document.activeElement.blur()")
    return visitor


def test_drafts_survive_everything_but_a_newer_text(visit):
    visitor = draft(draft(visit(experiment="target"), "A draft"), "下書き", "target")
    visitor.control("lang-ja").control("lesson").control("play").control("play").press("PageDown")
    draft(draft(visitor.control("task2"), PASSAGE), "Who?", "question").control("task1").reload()
    assert visitor.field() == "A draft" and "text" not in visitor.view
    assert (visitor.control("task2").field(), visitor.field("question")) == (PASSAGE, "Who?")
    assert visitor.open(experiment="target").field("target") == "下書き"
    assert visitor.open(text="Birds sing.").field() == "Birds sing."

    draft(visitor, "Another").page.select_option("[data-id=examples]", index=1)
    assert visitor.settle().field() == visitor.view["text"]
    visitor.type("Dogs run.").page.go_back()
    assert visitor.settle().field() == visitor.view["text"] != "Dogs run."


def test_a_redraw_disturbs_neither_composition_nor_focus(visit):
    visitor = visit()
    visitor.page.fill("[data-id=text]", "白い")
    browser = visitor.page.context.new_cdp_session(visitor.page)
    browser.send("Input.imeSetComposition", {"text": "ねこ", "selectionStart": 2, "selectionEnd": 2})
    visitor.page.dispatch_event("[data-id=lang-ja]", "click")
    assert visitor.settle().text("[data-id=submit]") == say("ja", "task.translate.submit")
    browser.send("Input.insertText", {"text": "猫"})  # replaces the composition, if that is still open
    assert visitor.press("Enter").view["text"] == "白い猫"


def test_a_redraw_keeps_the_selection_and_gives_no_other_control_the_focus(visit):
    visitor = visit(task="question", lang="ja")
    box = visitor.page.locator("[data-id=question]")
    box.fill("弟はどこ？")
    box.evaluate("box => box.setSelectionRange(2, 4)")
    visitor.jump(task="question", lang="ja", stage="tokens", text="弟は庭にいる。")
    expect(box).to_be_focused()
    assert box.evaluate("box => box.value.slice(box.selectionStart, box.selectionEnd)") == "どこ"

    visitor.jump(stage="cross-attention").page.focus("[data-id=part3]")
    assert visitor.jump(stage="tokens").page.evaluate("document.activeElement.localName") == "body"


def test_each_task_keeps_its_text_and_place(visit):
    visitor = visit(text="Birds sing.", stage="cross-attention", step=2, token=1).control("task2")
    draft(visitor, PASSAGE).type("What does Jun keep?", "question").control("task1")
    assert visitor.view.items() >= {"text": "Birds sing.", "step": "2", "token": "1"}.items()
    assert visitor.reload().control("task2").view["text"] == PASSAGE

    new_tab = Visitor(visitor.page.context, visitor.url).open()
    assert new_tab.view == {} and new_tab.control("task2").field("question") == "What does Jun keep?"


def test_switches_and_the_place_in_the_tour_outlast_play_a_task_a_language_and_a_reload(visit):
    visitor = visit(stage="cross-attention", off="cross.3.2,scaling")
    ahead = visitor.press("PageDown").view
    visitor.press("PageUp").control("play").control("play").control("task2").control("task1")
    visitor.control("lang-ja").reload().press("PageDown")
    assert [visitor.view[name] for name in ("stage", "off")] == [ahead["stage"], ahead["off"]]


def test_without_storage_all_lasts_until_a_reload(visit):
    visitor = visit()
    visitor.page.add_init_script(NO_STORAGE)
    draft(visitor.reload().type("Birds sing."), "A draft").control("task2").control("task1")
    assert (visitor.view["text"], visitor.field()) == ("Birds sing.", "A draft")
    assert visitor.reload().field() == "Birds sing."


def test_a_text_too_long_for_a_link_or_a_request_is_kept_and_named(visit):
    visitor = visit().type("Birds sing.").type(TOO_LONG_FOR_A_URL).reload()
    assert visitor.field() == TOO_LONG_FOR_A_URL and "text" not in visitor.view
    assert say("en", "problem.link_too_long") in visitor.text(".banner")
    visitor.page.go_back()
    assert visitor.settle().field() == "Birds sing."
    assert "20,000 characters" in visitor.type(TOO_LONG_FOR_A_URL * 8).text(".banner")
    assert visitor.field() == TOO_LONG_FOR_A_URL * 8


def decoded(picture):
    if not shutil.which("zbarimg"):
        unavailable("needs zbarimg")
    line = ["zbarimg", "--quiet", "--raw", "--nodbus", "-Sdisable", "-Sqrcode.enable", "-"]
    return subprocess.check_output(line, input=picture).decode().strip()


def scan(visitor):
    visitor.page.wait_for_selector(".join.ready")
    return decoded(visitor.page.locator(".join .code").screenshot())


def test_join_opens_the_teachers_view_and_the_page_outlives_a_restart(visit):
    arguments, port = ("--address", "127.0.0.1"), servers.free_port()
    with servers.the_app(*arguments, port=port) as app:
        teacher = visit(
            f"http://localhost:{port}", text="駅はどこですか。", stage="cross-attention", off="ffn"
        )
        teacher.page.context.grant_permissions(["clipboard-read"])
        asked = []
        teacher.page.on("request", lambda request: request.method == "POST" and asked.append(request))
        teacher.pick("layer", 2).pick("head", 3)
        assert {one.url.rpartition("/")[2] for one in asked} == {"screen"}
        link = scan(teacher.control("join").press("PageDown"))
        assert teacher.control("copy").page.evaluate("navigator.clipboard.readText()") == link
        student = visit(app.url)
        student.page.goto(link)
        assert link.startswith(app.url) and student.settle().view == teacher.view
        assert student.words[1:] == teacher.words[1:]

        assert scan(teacher.open(text="cat " * 235).control("join")).count("cat") == 235
        assert scan(teacher.open(text="cat " * 250).control("join")) == app.url
        assert teacher.text(".join .notice") == say("en", "ui.join_no_code")
        assert teacher.page.input_value("[data-id=join-link]").count("cat") == 250
        view = draft(student, "A draft").view

    student.page.focus("[data-id=text]")
    student.page.wait_for_selector("[data-testid=stDialog]", state="attached")  # Streamlit has noticed
    expect(student.page.locator("[data-id=text]")).to_be_focused()
    student.page.click("[data-id=section1]")
    expect(student.page.locator(".status")).to_have_text(say("en", "ui.offline"))
    with servers.the_app(*arguments, port=port):
        assert student.settle().view != view and student.field() == "A draft"
        assert student.control("next").reload().field() == "A draft" and student.view["text"] == view["text"]
