"""On a phone, with a long output, and on paper."""

import io
import shutil
import subprocess
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.conftest import unavailable

PHONE, ON_ITS_SIDE = (390, 800), (800, 390)
WRITING = ".chart :is(.annotation-text, .infolayer [class$=title]:is(text))"


def test_reset_is_whole_on_a_phone(visit):
    visitor = visit(size=PHONE, locale="ja-JP", off="future-mask,cross.3.2")
    expect(visitor.page.locator("[data-id=reset]")).to_be_in_viewport(ratio=1)


def test_on_a_phone_no_label_is_hidden_and_no_titles_overprint(visit):
    visitor = visit(size=PHONE, stage="encoder-attention", part="heads", text="これは父が買った時計です。")
    frame, last = (visitor.page.locator(one).last.bounding_box() for one in (".chart", ".xtick text"))
    assert visitor.page.locator(".xtick text").last.text_content() == "</s>"
    assert last["x"] + last["width"] <= frame["x"] + frame["width"] + 1

    visitor.open(experiment="scaling", guess=4, text="私はコーヒーが好きです。")
    boxes = visitor.page.locator(WRITING).evaluate_all("all => all.map(one => one.getBoundingClientRect())")
    assert len(boxes) > 1
    for one, other in combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) < 3


def test_menus_are_light_on_dark_in_the_dark_theme(visit):
    page = visit(theme="dark").page
    for name, paper in (("select", "rgb(31, 36, 48)"), ("option", "rgb(20, 23, 31)")):
        expect(page.locator(name).first).to_have_css("color", "rgb(236, 239, 245)")
        expect(page.locator(name).first).to_have_css("background-color", paper)
    expect(page.locator("select").first).to_have_css("appearance", "none")  # or WebKit paints its own


def test_a_phone_on_its_side_shows_the_picture(visit):
    visitor = visit(size=ON_ITS_SIDE, stage="encoder-attention")
    for selector in (".hm >> nth=0", "[data-id=next]", "h1"):
        expect(visitor.page.locator(selector)).to_be_in_viewport(ratio=0.99)
    assert visitor.page.locator(".picture").bounding_box()["height"] > 330


def test_on_a_phone_a_slider_stays_above_its_picture(visit):
    page = visit(size=PHONE, experiment="training", guess=4).page
    slider = page.locator("input[name=point]")
    assert slider.bounding_box()["y"] < page.locator(".chart").bounding_box()["y"]
    page.locator(".summary").scroll_into_view_if_needed()
    expect(slider).to_be_in_viewport(ratio=1)


def test_the_passage_box_grows_with_its_text_and_by_hand(visit):
    visitor = visit(task="question")
    passage = visitor.page.locator("textarea")
    empty = passage.bounding_box()
    passage.fill("A line.\n" * 20)
    full = passage.bounding_box()
    left, top = full["x"] + full["width"] - 5, full["y"] + full["height"] - 5
    visitor.page.mouse.move(left, top)
    visitor.page.mouse.down()
    visitor.page.mouse.move(left, top + 120, steps=3)
    visitor.page.mouse.up()
    visitor.control("lang-ja")
    assert empty["height"] + 40 < full["height"] < passage.bounding_box()["height"] - 100


def test_print_gives_the_whole_chart_on_white_paper(visit):
    if not shutil.which("pdftoppm"):
        unavailable("needs pdftoppm")
    visitor = visit(stage="cross-attention", scheme="dark")
    labels = visitor.page.locator(".chart text").all_text_contents()
    for landscape in (False, True):
        pdf = visitor.page.pdf(format="A4", landscape=landscape)
        words = subprocess.check_output(["pdftotext", "-raw", "-l", "1", "-", "-"], input=pdf).decode()
        assert [label for label in labels if "".join(label.split()) not in "".join(words.split())] == []
        png = subprocess.check_output(["pdftoppm", "-r", "40", "-png", "-singlefile"], input=pdf)
        red, _, blue = np.array(Image.open(io.BytesIO(png)).convert("RGB"), int).T
        assert (red - blue > 120).sum() > 300 and (blue > 200).mean() > 0.85  # strong cells, on white


@pytest.mark.parametrize("height", [768, 560])
def test_row_labels_shrink_to_their_rows(visit, height):
    visitor = visit(size=(1366, height), stage="encoder-attention", text="はい、" * 10)
    pitch = visitor.chart("_fullLayout.yaxis._m")
    assert 6 <= visitor.chart("_fullLayout.yaxis.tickfont.size") <= abs(pitch)


def test_the_menu_holds_its_items_on_a_phone(visit):
    visitor = visit(size=PHONE, lang="ja").control("menu")
    assert visitor.page.eval_on_selector(
        ".main-menu[open] > div", "menu => menu.scrollWidth <= menu.clientWidth"
    )


def test_on_a_phone_next_stays_in_sight_beside_a_tall_picture(visit):
    box = visit(size=PHONE, shapes=1).page.locator("[data-id=next]").bounding_box()
    assert 0 < box["y"] < PHONE[1] - box["height"]


@pytest.mark.parametrize("size", [(1280, 720), PHONE])
def test_no_number_is_cut_at_the_edge_of_a_chart(visit, size):
    visitor = visit(size=size)
    for stage, part in [("encoder-embedding", "waves"), ("encoder-attention-norm", "add")]:
        visitor.jump(stage=stage, part=part, text="one two three four five six seven " * 2, token=99, unit=16)
        frame = visitor.page.locator(".chart").last.bounding_box()
        boxes = [one.bounding_box() for one in visitor.page.locator(".chart .annotation-text").all()]
        assert (
            len(boxes) >= 3 and max(box["x"] + box["width"] for box in boxes) <= frame["x"] + frame["width"]
        )
