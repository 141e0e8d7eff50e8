"""The tour: its path, its example, its place, and the order in which it brings in terms."""

import re
from itertools import pairwise

import pytest

import explorer
from explorer.lesson.navigation import playing, tour
from explorer.lesson.navigation.example_picker import source_worth
from explorer.lesson.wording import glossary
from explorer.model.description import describe
from explorer.page.controls import Controls
from explorer.tasks import QUESTION
from tests.conftest import TINY, from_hub
from tests.screens import PAIRS, writing
from tests.tiers import sample

INTRODUCED = {
    ("overview", "flow"): "token encoder decoder layer",
    ("encoder-embedding", "map"): "vector embedding dimension",
    ("encoder-attention", "heads"): "attention head",
    ("encoder-attention", "qkv"): "matrix parameter query key value",
    ("encoder-attention", "scores"): "dot softmax",
    ("encoder-attention-norm", "add"): "sublayer",
    ("encoder-attention-norm", "one-size"): "sublayer",
    ("linear", "main"): "logit",
}


def follow(show, page, link):
    return show(**{"lang": page.lang} | page.view.following(link).parameters())


def walk(show, page):
    pages = [page]
    while link := tour.progress(pages[-1].scene).next:
        pages.append(follow(show, pages[-1], link))
    return pages


def where(page):
    scene = page.scene
    return scene.stage.name, scene.part, scene.place.step if scene.place.in_decoder else None


@pytest.mark.parametrize(
    "start",
    [
        {"tour": "full"},
        {"text": "猫"},
        {"model": "t5-flan", "task": "translate", "text": "a cat.", "target": "a dog."},
    ],
    ids=["full", "one-word", "t5"],
)
def test_the_tour_is_counted_and_back_retraces_it(show, start):
    pages = walk(show, show(**start))
    counts = [tour.progress(page.scene)[2:] for page in pages]
    assert counts == [(n + 1, len(pages)) for n in range(len(pages))]
    assert [where(page)[:2] for page in pages].count(("next-token", "main")) == 1
    assert pages[-1].scene.part == "recap"
    page = pages[-1]
    for earlier in reversed(pages[:-1]):
        page = follow(show, page, tour.progress(page.scene).back)
        assert where(page) == where(earlier)


@pytest.mark.parametrize(
    "name", ["bundled", "bundled-questions", "bundled-gpt", "bundled-bert", *TINY, "qwen3"]
)
def test_the_short_tour_has_at_most_16_screens_and_the_full_one_keeps_them(name, tiny_folder):
    model = describe(explorer.load(name if "bundled" in name else tiny_folder(name)).model.config)
    for asks in (False, True):
        short = tour.route(model, asks=asks)
        assert len(short) <= 16 and set(short) < set(tour.route(model, full=True))
        heads = {stop.stage.attention for stop in short if stop.part == "heads"}
        assert heads == set(model.attention_kinds[::2])  # self-attention, and any cross-attention
        assert any(stop.part == "reading" for stop in short) == (asks and len(model.stacks) == 2)


def test_a_chosen_step_is_followed_to_the_end_and_otherwise_none_is_named(show):
    assert {page.scene.place.step for page in walk(show, show(stage="cross-attention", step=2))} == {1}
    assert not any(page.view.step for page in walk(show, show(stage="cross-attention")))


def test_the_first_examples_tour_is_short_and_keeps_one_example(show):
    pages = walk(show, show())
    assert len(pages) == 16
    layered = [page.scene for page in pages if page.scene.stage.kind == "attention"]
    assert len({(scene.place.layer, scene.place.head, scene.place.position) for scene in layered}) == 2
    self_attention, cross = (page.screen for page in pages if page.scene.part == "heads")
    assert "“猫” gives the most weight to “好き”" in self_attention.summary and self_attention.chosen
    assert "weight to “猫”" in cross.summary and "token, “cats”" in cross.text and cross.chosen


@pytest.mark.parametrize("side", [0, 1], ids=["ja", "en"])
def test_the_worked_rows_rest_on_another_word(show, side):
    for pair in sample(PAIRS, 6):
        for stage in ("encoder-attention", "cross-attention"):
            scene = show(text=pair[side], stage=stage).scene
            key = int(scene.attention.weights[scene.place.head, scene.place.position].argmax())
            words = [token for token in scene.run.source_tokens if token.isalpha()]
            if len(set(words)) >= 3:
                assert scene.run.source_tokens[key] != "</s>" and re.search(
                    r"\w", scene.run.source_tokens[key]
                )
                assert scene.place.in_decoder or key != scene.place.token


@pytest.mark.slow
def test_a_prompts_own_words_are_never_the_example():
    run = explorer.run(
        from_hub(QUESTION.default_model), "Tom keeps his hat in the hall.", question="Where is the hat?"
    ).run
    worthy = {token for token, worth in zip(run.source_tokens, source_worth(run), strict=True) if worth}
    assert {"Tom", "hall", "Where"} <= worthy and not worthy & {"question", "context"}


def test_a_link_shows_exactly_what_it_names(show):
    page = show(stage="cross-attention", layer=1, head=3, step=2, token=1)
    place = page.scene.place
    assert (place.layer, place.head, place.step, place.token) == (
        0,
        2,
        1,
        0,
    ) and not page.screen.chosen
    chosen, other = (show(stage="encoder-attention", **named).scene.place for named in ({}, {"token": 1}))
    assert (other.layer, other.head) == (chosen.layer, chosen.head)  # a click on a row keeps the matrix


def test_the_place_in_the_tour_survives_play(show):
    before = show(stage="cross-attention")
    page = follow(show, before, playing.play(before.scene).start)
    while onward := playing.play(page.scene).onward:
        page = follow(show, page, onward)
    assert page.scene.place.step == page.scene.run.steps - 1
    assert tour.progress(page.scene)[2:] == tour.progress(before.scene)[2:]
    assert list(map(where, walk(show, page)[1:])) == list(map(where, walk(show, before)[1:]))
    retyped = follow(show, page, "text=犬が公園を走る。")
    assert retyped.scene.place.step == show(text="犬が公園を走る。").scene.place.step


def test_each_section_opens_where_the_tour_enters_it(show):
    pages = walk(show, show())
    current = [[one.current for one in Controls(page).sections(page.scene)].index(True) for page in pages]
    assert all(0 <= later - earlier <= 1 for earlier, later in pairwise(current)) and current[-1] == 4
    for n, section in enumerate(Controls(pages[-1]).sections(pages[-1].scene)):
        assert where(follow(show, pages[-1], section.go)) == where(pages[current.index(n)])


@pytest.mark.parametrize(("lang", "name"), [("en", ""), ("ja", ""), ("en", "full"), ("ja", "full")])
def test_no_term_is_used_before_it_is_introduced(show, lang, name):
    known = set()
    for page in walk(show, show(lang=lang, tour=name)):
        scene, screen = page.scene, page.screen
        new = set(INTRODUCED.get((scene.stage.name, scene.part), "").split())
        prose = [screen.text, screen.note]
        labels = [] if scene.part == "flow" else writing(screen)  # like the map, it names the parts to come
        everything = [*prose, screen.title, screen.hint, screen.summary, screen.aside, *labels]
        explained, used = (
            {
                piece.term
                for pieces in glossary.marked(lang, texts, scene.stage.kind == "attention")
                for piece in pieces
            }
            - {""}
            for texts in (prose, everything)
        )
        assert used - known <= explained & new, where(page)
        known |= used
    assert set(glossary.patterns(lang)) - known == (set() if name == "full" else {"logit"})


def test_a_students_word_is_never_taken_for_a_term():
    [pieces] = glossary.marked("en", ["The monkey's “vector” is a vector, and a vector."], True)
    assert [piece.text for piece in pieces] == ["The monkey's “vector” is a ", "vector", ", and a vector."]
