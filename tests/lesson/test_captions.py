"""What a caption says is in its picture, for any sentence. The examples hold for the bundled weights."""

import re

import numpy as np
import pytest

import explorer
from explorer.checkpoints.record import FILE, read_record
from explorer.figures.base.style import Display, percent
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages import lesson_screen
from explorer.locales import say
from explorer.tasks import QUESTION, TRANSLATE
from tests.conftest import SENTENCE, from_hub
from tests.screens import PAIRS, as_float, plotted, writing
from tests.tiers import sample

DECIMAL = re.compile(r"−?\d+\.\d+")
QUOTED = re.compile("[“「](.+?)[”」]")


def assert_caption_is_in_picture(scene, screen):
    printed, where = writing(screen), (scene.run.source_text, scene.stage.name, scene.part, screen.summary)
    followed = {scene.voice.facts["token"], scene.labels[scene.place.position]}  # named above the picture
    quoted = {found[1] for found in QUOTED.finditer(screen.summary) if found[0] not in scene.run.text}
    for token in quoted - followed:
        assert any(token in text for text in printed), where
    values = plotted(screen)
    if scene.part == "main" and scene.stage.kind == "memory":  # it names two of the small matrices' means
        squares = [np.array(trace["z"]) for trace in screen.chart.traces if "z" in trace]
        values = [float(square[~np.eye(len(square), dtype=bool)].mean()) for square in squares]
    for number in DECIMAL.findall(screen.summary.removesuffix(scene.run.text_after(scene.place.step))):
        half = 0.5001 * 10.0 ** -len(number.partition(".")[2])
        is_drawn = any(abs(value - as_float(number)) <= half for value in values)
        assert is_drawn or any(number in text for text in printed), (number, *where)


@pytest.mark.parametrize("side", [0, 1], ids=["ja", "en"])
def test_every_token_and_number_that_a_caption_names_is_in_the_picture(show, side):
    assert len(PAIRS) == 100
    lang = ("ja", "en")[side]
    for n, pair in sample(enumerate(PAIRS), 4):
        first = show(text=pair[side]).scene
        for stage, part in tour.every_stop(first.model)[n // 3 % 3 :: 3]:  # a third each, in turn
            positions = {"layer": n % 4, "head": n % 5, "step": n % 7, "token": n % 9}
            view = View.of(stage=stage.name, part=part, **positions)
            scene = StageScene.of(first.engine, view, first.task, first.run, lang, Display(narrow=n % 3 == 0))
            assert_caption_is_in_picture(scene, lesson_screen(scene))


@pytest.mark.parametrize("name", TRANSLATE.examples(""))
def test_each_example_gives_its_output(bundled, name):
    example = TRANSLATE.examples("")[name]
    assert explorer.run(bundled, example.typed.text).text == example.output


@pytest.mark.slow
@pytest.mark.parametrize("name", QUESTION.examples("t5"))
def test_each_question_example_is_answered(name):
    (passage, question), answer = QUESTION.examples("t5")[name]
    assert explorer.run(from_hub(QUESTION.default_model), passage, question=question).text == answer


def test_the_record_goes_from_the_untrained_model_to_this_one(bundled):
    points = read_record(bundled.folder)["points"]
    assert (bundled.folder / FILE).stat().st_size < 1_000_000 and len(points) == 12 and points[0]["step"] == 0
    for example in TRANSLATE.examples("").values():
        assert points[-1]["attempts"][example.typed.text]["text"] == example.output
    untrained = explorer.run(bundled.untrained, SENTENCE, max_tokens=20).run
    assert list(untrained.output_ids) == points[0]["attempts"][SENTENCE]["ids"] and untrained.reached_limit


def test_reading_outlines_the_end_token_when_that_is_looked_at_most(show):
    page = show(stage="cross-attention", part="reading", step=99, layer=3)
    row = page.screen.table().frame().iloc[:, 0]
    assert row.idxmax() == "</s>" and f"looks most at “</s>” ({row.max():.2f})" in page.screen.summary


def test_the_side_text_follows_the_clicked_row(show):
    page = show(stage="cross-attention", text="駅はどこですか。", step=4, query=2)
    assert f"row of “{page.scene.run.decoder_tokens[1]}”" in page.screen.text
    assert f"token, “{page.scene.run.output_tokens[1]}”" in page.screen.text


def test_the_mask_counts_the_cells_that_it_draws(show):
    screen = show(stage="masked-attention", part="mask", target="a b c d e f g h i j k l").screen
    masked = [cell for row in screen.chart.traces[1]["z"] for cell in row]
    assert f"In the picture, the mask hides {masked.count(None)} of {len(masked)} cells" in screen.aside


@pytest.mark.slow
def test_negative_logits_still_give_the_winner_the_longest_bar():
    result = explorer.run(from_hub(QUESTION.default_model), "Tom has a red hat.", question="Who has a hat?")
    lengths = result.figure("linear", step=1).data[0].x
    assert result.table("linear", step=1).iloc[1, 0] < 0 < min(lengths) and lengths[0] == max(lengths)


def test_a_vector_of_zeros_has_no_neighbours(show):
    scene = show(
        model="marian-separate", text="a cat.", stage="decoder-embedding", part="neighbours", step=1
    ).scene
    row = scene.checkpoint.model.decoder.embedding.table[scene.checkpoint.generation.start_id]
    kept = row.clone()
    row.zero_()
    try:
        assert "all zeros" in lesson_screen(scene).summary
    finally:
        row.copy_(kept)


@pytest.mark.parametrize(
    ("share", "written"),
    [(0.5, "50.0%"), (0.00031, "0.031%"), (4.2e-7, "0.000042%"), (3e-12, "3.0×10⁻¹⁰%"), (0.99996, "99.996%")],
)
def test_small_probabilities_stay_comparable(share, written):
    assert percent(share) == written


def test_right_to_left_tokens_keep_their_place_in_a_caption():
    assert "“\u2068שלום\u2069”" in say("en", "label.similarity_to", token="שלום")
