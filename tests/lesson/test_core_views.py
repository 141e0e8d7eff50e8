"""Position, normalisation, softmax and the loop show the run's own numbers, on an example that teaches."""

import re

import numpy as np
import pytest

from explorer.analysis.measures import cosines
from explorer.arrays import softmax
from explorer.figures.base.style import number, percent
from tests.screens import PAIRS, as_float, writing
from tests.tiers import sample

TEXTS = sample([text for pair in PAIRS[::5] for text in pair], 6)
NORM = {"stage": "encoder-attention-norm", "part": "one-size"}


def tables_of(page):
    return [np.array(trace["z"]) for trace in page.screen.chart.traces if "z" in trace]


def dimensions_of(page):
    return [int(link.removeprefix("unit=")) - 1 for link in page.screen.chart.traces[0]["meta"]["rows"]]


@pytest.mark.parametrize("token", [0, 1])
@pytest.mark.parametrize("text", [*TEXTS, "猫"])
def test_one_word_at_two_places_gets_two_vectors_and_no_zero_is_added(show, text, token):
    page = show(text=text, stage="encoder-embedding", token=token)
    here, there = tables_of(page)
    traced = page.scene.stack.embedding.output[page.scene.place.token, dimensions_of(page)]
    assert here[:, -1] == pytest.approx(traced, abs=1e-5) and (here[:, 0] == there[:, 0]).all()
    assert abs(np.stack([here, there])[..., :2]).min() >= 0.005
    assert abs(here - there)[:, -1].min() > 0.1 and " + 0 " not in page.screen.worked.lines[-1][1]


@pytest.mark.parametrize("model", ["bundled", "bundled-gpt", "bundled-bert"])
def test_the_second_vector_is_what_the_model_gives_that_word_there(show, model):
    stage = "decoder-embedding" if "gpt" in model else "encoder-embedding"
    text = "猫と犬と猫と＿" if "bert" in model else "猫と犬と猫と"
    page = show(model=model, text=text, stage=stage, token=1 + ("gpt" in model), unit=200)
    embedding, dimensions = page.scene.stack.embedding, dimensions_of(page)
    summed = embedding.norm.input if "bert" in model else embedding.output
    again = page.scene.place.token + 4
    assert 199 in dimensions and f"another at {again}" in page.screen.summary and not page.screen.chosen
    assert tables_of(page)[1][:, -1] == pytest.approx(summed[again, dimensions], abs=1e-5)


def test_the_marks_on_the_waves_stand_at_the_numbers_that_are_added(show):
    page = show(stage="encoder-embedding", token=3)
    marks = [trace["y"] for trace in page.screen.chart.traces if trace.get("mode") == "markers"]
    for heights, table in zip(marks, tables_of(page), strict=True):
        assert (np.arange(4) - heights) / 0.38 == pytest.approx(table[:, 1], abs=0.01)


@pytest.mark.parametrize("view", [{"off": "encoder-positions"}, {"model": "t5", "task": "translate"}])
def test_with_no_position_added_the_two_vectors_are_said_to_be_the_same(show, view):
    page = show(stage="encoder-embedding", **view)
    here, there = tables_of(page)
    assert (here == there).all() and "same vector" in page.screen.summary


@pytest.mark.parametrize("text", TEXTS)
def test_tokens_of_different_sizes_end_at_the_promised_one(show, text):
    page = show(text=text, **NORM)
    pairs = re.findall(r"mean (\S+), deviation ([\d.]+)", " ".join(writing(page.screen)))
    before, after = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    traced = {(number(float(x.mean())), number(float(x.std()))) for x in page.scene.add_norm.norm.input}
    spreads = [as_float(spread) for _, spread in before]
    assert set(before) <= traced and max(spreads) > 1.2 * min(spreads) and set(after) == {("0.00", "1.00")}


def test_the_short_tour_leaves_entropy_and_gamma_to_the_full_one(show):
    for view in (NORM, {"stage": "softmax"}):
        screen = show(**view).screen
        assert not re.search("ntropy|γ", " ".join([screen.text, screen.aside, screen.note, *writing(screen)]))
    assert "Entropy" in show(stage="softmax", tour="full").screen.aside


@pytest.mark.parametrize("text", TEXTS)
def test_softmax_opens_where_tokens_compete_beside_their_scores(show, text):
    page = show(text=text, stage="softmax")
    shares, scores = (trace["x"] for trace in page.screen.chart.traces)
    has_rival = bool(np.sort(softmax(page.scene.run.step_logits))[:, -2].max() > 0.05)
    assert (shares[1] > 0.05) == has_rival == page.screen.chosen
    assert np.exp(np.diff(scores)) == pytest.approx(np.divide(shares[1:-1], shares[:-2]), rel=1e-3)
    named = show(text=text, stage="softmax", step=1)
    assert named.scene.place.step == 0 and not named.screen.chosen


@pytest.mark.parametrize("narrow", [False, True])
def test_the_loop_always_shows_this_step_the_next_and_the_last(show, narrow):
    view = {
        "text": PAIRS[0][0],
        "target": "one two three four five six seven eight nine ten",
        "narrow": narrow,
    }
    run = show(**view).scene.run
    for step in range(run.steps):
        screen = show(stage="next-token", step=step + 1, **view).screen
        drawn = {int(n) for n in re.findall(r'data-key="token/written/(\d+)"', screen.drawing.svg)}
        assert drawn >= {step, min(step + 1, run.steps - 1), run.steps - 1} and screen.drawing.height <= 460
        assert narrow or percent(float(run.output_probabilities[step])) in writing(screen)


@pytest.mark.parametrize("text", TEXTS)
def test_the_two_words_that_the_map_calls_near_are_alike_in_all_dimensions(show, text):
    page = show(text=text, stage="encoder-embedding", part="map")
    words = re.findall("“(.+?)”", page.screen.summary)
    table, tokenizer = page.scene.parameters.embeddings("encoder"), page.scene.checkpoint.source
    first, second = (
        table[[n for n in tokenizer.pieces if tokenizer.piece(n).strip("▁") == word.strip("␣").lower()]]
        for word in words
    )
    assert set(words) <= set(writing(page.screen)) and max(cosines(second, one).max() for one in first) > 0.5
