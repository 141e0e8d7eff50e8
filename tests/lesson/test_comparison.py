"""The tour that sets the three shapes side by side."""

import pytest
import torch
from torch.testing import assert_close

import explorer
from explorer.arrays import softmax
from explorer.figures.base.style import percent
from explorer.lesson.comparison import POINTS
from explorer.page.controls import Controls
from tests.screens import MARKUP, PAIRS, writing
from tests.tiers import sample

NUMBERS = {point.name: number for number, point in enumerate(POINTS, 1)}


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_it_follows_the_recap_and_next_walks_through_it(show, lang):
    page = show(lang, stage="next-token", part="recap", text="犬が走る。")
    go, titles = Controls(page).sequel(page.scene).go, []
    while go:
        page = show(lang, narrow=lang == "ja", **page.view.following(go).parameters())
        assert page.problem is None and page.screen.text and page.screen.summary and len(page.screen.table())
        assert page.task is page.point.task and (len(titles) > 2 or page.typed.text == "犬が走る。")
        titles.append(page.screen.title)
        go = Controls(page).progress().next
    assert len(set(titles)) == len(POINTS)


def test_the_three_models_cut_a_sentence_alike(bundled):
    gpt, bert = (explorer.load(name).source for name in ("bundled-gpt", "bundled-bert"))
    for sentence in (one for pair in PAIRS for one in pair):
        ids = bundled.target.encode(sentence, framed=False)
        assert gpt.encode(sentence, framed=False) == bert.encode(sentence, framed=False) == ids


def test_each_half_has_the_parts_of_its_model(show):
    table = show(shapes=NUMBERS["halves"]).screen.table().frame()
    assert list(table["BERT"]) == [1, 1, 0, 0, 0] and list(table["GPT"]) == [0, 0, 1, 0, 1]


def test_who_looks_at_whom_is_each_models_own_attention(show):
    table = show(shapes=NUMBERS["looks"], text="犬が走る。", layer=2).screen.table().frame()
    gpt = explorer.run(explorer.load("bundled-gpt"), "犬が走る。", max_tokens=1).trace.decoder.layers[1]
    shown = torch.tensor(table.loc["GPT"]["Weight"].to_numpy(), dtype=torch.float32).reshape(5, 5)
    assert_close(shown.nan_to_num(0), gpt.self_attention.weights.mean(0)[:5, :5], atol=1e-5, rtol=0)
    assert shown.isnan().sum() == 10 and not table.loc["BERT"]["Weight"].isna().any()


def test_both_siblings_guess_the_same_hidden_token(show):
    aside = show(shapes=NUMBERS["guesses"], text="私は水を飲む。", pick=3).screen.aside
    gpt, bert = explorer.load("bundled-gpt"), explorer.load("bundled-bert")
    for result in (explorer.run(gpt, "私は", max_tokens=1), explorer.run(bert, "私は＿を飲む。")):
        assert percent(float(softmax(result.run.step_logits[0])[gpt.source.ids["水"]])) in aside


def test_a_later_word_moves_only_berts_guess(show):
    view = {"shapes": NUMBERS["both_sides"], "text": "私は＿を飲んだ。"}
    for other in ("", "私は＿を読んだ。"):
        table = show(other=other, **view).screen.table().frame()
        bert, gpt = (table.loc[name].to_numpy() for name in ("BERT", "GPT"))
        assert abs(gpt[:, 0] - gpt[:, 1]).max() < 1e-6 < abs(bert[:, 0] - bert[:, 1]).max()
    assert "before the blank" in show(other="犬は＿を飲んだ。", **view).screen.summary


def test_the_sizes_are_ours_and_published_ones(show, bundled):
    screen = show(lang="ja", shapes=NUMBERS["sizes"]).screen
    assert list(screen.table().frame().iloc[:, 0]) == [bundled.parameter_count, 65e6, 340e6, 1542e6, 175e9]
    assert {"6,500万", "1,750億"} <= set(writing(screen))


@pytest.mark.parametrize("text", sample(["a", "＿", MARKUP + " ＿", "猫と犬が走る。" * 20 + "＿"], 2))
def test_any_text_gives_a_screen_or_a_message(show, text):
    for number in NUMBERS.values():
        page = show(shapes=number, text=text, off="ffn", pick=99)
        assert (page.screen or page.problem) and not page.changes


@pytest.mark.parametrize("shapes", [0, 2])
def test_after_the_recap_another_task_opens_on_its_first_screen(show, shapes):
    page = show(stage="next-token", part="recap", shapes=shapes)
    opened = [page.view.following(task.go) for task in Controls(page).tasks()[1:]]
    assert {(view.tour.stage, view.tour.part, view.shapes) for view in opened} == {("overview", "", 0)}


def test_the_last_point_leads_to_the_lab_and_a_missing_model_leads_nowhere(show):
    last = show(shapes=9)
    assert "lab=reverse" in Controls(last).sequel(last.scene).go
    assert Controls(show(shapes=7)).sequel(None) is None
