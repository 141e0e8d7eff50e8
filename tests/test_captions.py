"""What the examples and the experiments say must hold for the bundled weights."""

import re

import pytest
from explorer.lesson.examples import examples

import explorer
from explorer.checkpoints.record import FILE, read_record
from explorer.lesson import request
from explorer.lesson.experiments import experiment_screen
from explorer.lesson.scene import Scene
from explorer.lesson.screens import lesson_screen
from explorer.lesson.view import View
from explorer.tasks import question as questions
from tests.conftest import SENTENCE, from_hub


@pytest.fixture
def screen(bundled):
    def screen(experiment="", checkpoint=bundled, **values):
        view = View(experiment=experiment, guess=1, **values)
        return (experiment_screen if experiment else lesson_screen)(
            Scene(view, request.requested_run(view, checkpoint))
        )

    return screen


def outputs(screen):
    return [row[1:] for row in screen.drawing.rows]


def column(screen, number):
    return {row[0]: row[number] for row in screen.chart.rows[1:]}


@pytest.mark.parametrize("name", examples("translate"))
def test_each_example_gives_its_output(bundled, name):
    example = examples("translate")[name]
    assert explorer.run(bundled, example.text).text == example.output


@pytest.mark.parametrize("name", examples("question"))
def test_each_question_example_is_answered(name):
    checkpoint, (passage, question, answer) = from_hub(questions.DEFAULT_MODEL), examples("question")[name]
    assert explorer.run(checkpoint, questions.prompt(checkpoint, passage, question)).text == answer


def test_the_lesson_follows_the_cat(screen):
    assert "“猫” is number" in screen(stage="tokens").summary
    assert (
        "writing “cats”, the word that layer 3 looks at most is “猫”"
        in screen(stage="cross-attention", part="reading").summary
    )


def test_the_followed_token_is_a_whole_word(screen):
    assert "“本” is number" in screen(stage="tokens", text="図書館の本").summary  # not 館


@pytest.mark.parametrize("text", [None, "The dog saw the cat."])
def test_without_positions_swapped_sentences_become_the_same(screen, text):
    shown = screen("order", text=text, other="The cat saw the dog." if text else "")
    first, second, blind_first, blind_second = outputs(shown)
    assert (
        first != second
        and blind_first == blind_second
        and "same tokens" in shown.summary
        and "0.000" in shown.summary
    )


@pytest.mark.parametrize(
    ("text", "second"),
    [
        (SENTENCE, "猫は私が好きです。"),
        ("太郎が花子を呼んだ。", "花子が太郎を呼んだ。"),
        ("走れ！", "走れ！"),  # nothing to swap, so the page asks for a second sentence
    ],
)
def test_only_whole_words_are_swapped(screen, text, second):
    assert screen("order", text=text).controls[0].value == second


def test_two_sentences_start_one_word_apart(screen):
    assert re.fullmatch("私は[^猫]+が好きです。", screen("compare").controls[0].value)


def test_sentences_that_are_not_permutations_are_called_so(screen):
    assert "do not have the same tokens" in screen("order", other="鳥が鳴く。").summary


def test_earlier_predictions_move_only_without_the_mask(screen):
    shown = screen("mask")
    with_mask, without = (list(column(shown, n).values()) for n in (1, 2))
    assert with_mask[:3] == [0, 0, 0] and with_mask[3] > 0 and min(without) > 0


def test_the_probabilities_follow_the_swapped_word(screen):
    shown = screen("source")
    before, after, cut = (column(shown, n) for n in (1, 2, 3))
    assert max(before, key=before.get) == "␣cats" != max(after, key=after.get)
    assert after["␣cats"] < 0.1 and cut["␣cats"] < 0.1 and shown.summary.endswith("it moves 0.0%.")


def test_without_scaling_rows_collapse(screen):
    scaled, unscaled = (
        sum(map(max, trace["z"])) / len(trace["z"]) for trace in screen("scaling").chart.traces
    )
    assert scaled < 0.6 and unscaled > 0.8


def test_a_few_heads_matter_and_many_hardly_do(screen):
    lost = sorted(value for row in screen("heads").chart.traces[0]["z"] for value in row)
    assert lost[-1] > 3 and lost[len(lost) // 2] < 1


def test_each_removal_damages_the_output(screen):
    assert screen("parts").summary.startswith("3 of the 3")


def test_the_model_carries_on_from_the_runner_up(screen):
    greedy, runner_up, *_ = outputs(screen("choice"))
    assert runner_up[:2] == greedy[:2] and runner_up[2] != greedy[2] and runner_up[-1] == "</s>"


def test_the_record_goes_from_the_untrained_model_to_this_one(bundled):
    points = read_record(bundled.folder)["points"]
    assert (bundled.folder / FILE).stat().st_size < 1_000_000 and len(points) == 12 and points[0]["step"] == 0
    for example in examples("translate").values():
        assert points[-1]["attempts"][example.text]["text"] == example.output
    untrained = explorer.run(request.before_training(bundled), SENTENCE, max_tokens=20)
    assert list(untrained.output_ids) == points[0]["attempts"][SENTENCE]["ids"] and untrained.reached_limit


def test_the_answer_follows_the_changed_fact(screen):
    original, changed, deleted = outputs(screen("passage", from_hub(questions.DEFAULT_MODEL)))
    assert "kitchen" in original and "bathtub" in "".join(changed) and deleted not in (original, changed)
