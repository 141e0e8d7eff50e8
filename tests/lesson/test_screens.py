"""A screen has one home: its own file, a line of the tour table, and its words."""

import dataclasses
import sys

import pytest

from explorer.lesson.navigation import screens, tour
from explorer.lesson.navigation.tour_table import TOUR_TABLE, Visits
from explorer.lesson.stages import ffn
from explorer.locales import phrases
from explorer.page import content

NEW_FILE = """
from explorer.figures.base.drawing import Drawing
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still


def picture(scene):
    lit = int((scene.block.ffn.hidden[scene.place.position] > 0).sum())
    drawing = Drawing(200)
    drawing.paragraph(0, f"lit: {lit}")
    return scene.screen({"lit": lit}, drawing=drawing)


SCREEN = ScreenSpec(
    part="count",
    belongs=lambda model, stage: stage.kind == "ffn" and model.activation == "relu",
    place=places.on_example,
    picture=picture,
    formula=lambda scene: "h > 0",
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
"""
WORDS = {"part.count": "Count", "screen.ffn.count.title": "{lit} units are lit"}


@pytest.fixture
def new_screen(tmp_path, monkeypatch):
    (tmp_path / "count.py").write_text(NEW_FILE, encoding="utf-8")
    monkeypatch.setattr(ffn, "__path__", [*ffn.__path__, str(tmp_path)])
    monkeypatch.setitem(TOUR_TABLE, "ffn.count", Visits(full=("encoder-ffn",)))
    for key, phrase in WORDS.items():
        monkeypatch.setitem(phrases("en"), key, phrase)
    cached = [
        one for module in (screens, tour) for one in vars(module).values() if hasattr(one, "cache_clear")
    ]
    for function in cached:
        function.cache_clear()
    yield
    sys.modules.pop(f"{ffn.__name__}.count")
    for function in cached:
        function.cache_clear()


def test_a_new_screen_needs_only_its_file_its_line_and_its_words(show, new_screen):
    page = show(stage="encoder-ffn", tour="full")
    assert "Count" in "".join(content.regions(page).values())
    while page.scene.stage.name == "encoder-ffn" and page.scene.part != "count":
        page = show(**page.view.following(tour.progress(page.scene).next).parameters())
    lit = int((page.scene.block.ffn.hidden[page.scene.place.position] > 0).sum())
    html = "".join(content.regions(page).values())
    assert f"{lit} units are lit" in html and f"lit: {lit}" in html and page.screen.formula == "h > 0"
    assert "thrown away" in show(stage="encoder-ffn", part="count", off="ffn").screen.note
    assert show(model="t5-flan", stage="encoder-ffn", part="count").scene.part == "units"


def test_no_part_of_a_screen_can_be_left_out():
    whole = vars(next(iter(screens.all_screens())))
    for field in dataclasses.fields(screens.ScreenSpec):
        with pytest.raises(TypeError, match=field.name):
            screens.ScreenSpec(**{name: value for name, value in whole.items() if name != field.name})


def test_every_screen_has_its_line_in_the_table():
    assert len(screens.all_screens()) == len(TOUR_TABLE)
