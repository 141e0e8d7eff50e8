"""A screen's words stay true of its picture on short, long and odd texts, with any model and any switch."""

import re

import pytest

from explorer.figures.base.style import digits_to_tell_apart
from explorer.lesson.experiments.common.replacements import common_words
from explorer.lesson.navigation import tour
from explorer.lesson.stages.memory import sense_words
from tests.lesson.test_experiments import field, lines
from tests.lesson.test_tour import follow, walk
from tests.screens import PAIRS, as_float, every_screen, writing
from tests.tiers import sample

LONG = (
    "When I was a child, my father and my sister often ate bread with a horse near the old station on Sunday."
)
T5 = {"model": "t5", "task": "translate", "text": "the cat saw a dog and " * 5, "target": "a dog " * 12}


# The tour's layers


@pytest.mark.parametrize(
    "start",
    [{"text": "I like tea."}, {"layer": 1}, {"layer": 3}, {"model": "bundled-gpt", "layer": 2}],
    ids=["chosen", "first", "last", "gpt"],
)
def test_the_tour_names_the_layers_that_it_steps_over(show, start):
    pages = walk(show, show(tour="full", **start))
    entries = {page.scene.place.side: page for page in reversed(pages) if page.scene.stage.sublayer}
    for page in entries.values():
        passed = ("", "Layer 1 has already", "Layers 1–2 have already")[page.scene.place.layer]
        assert passed in page.screen.aside and ("already" in page.screen.aside) == bool(passed)
    [rest] = (page for page in pages if page.scene.part == "layers")
    assert ("again in layer" in rest.screen.title) == (entries[rest.scene.place.side].scene.place.layer == 0)


# A second sentence


@pytest.mark.parametrize(
    "text", ["I am hungry.", "I can swim.", "It is an owl.", "I don't.", "カレーが好き。"]
)
def test_a_word_is_replaced_by_a_real_word_and_only_a_word_earns_the_tick(show, text):
    screen = show(experiment="source", guess=1, text=text).screen
    listed = [
        word for group in (*common_words().open_groups, *common_words().closed_groups) for word in group
    ]
    new = set(re.findall(r"[\w']+", field(screen).value.replace("が好き", ""))) - set(
        re.findall(r"[\w']+", text)
    )
    assert {word.casefold() for word in new} <= set(map(str.casefold, listed))
    assert not re.search(r"\ban [^aeiou]|\ba [aeiou]", field(screen).value)
    before, after = (screen.table().frame().iloc[:, n] for n in (0, 1))
    is_earned = all(re.search(r"\w", one.idxmax()) for one in (before, after)) and after.max() > 0.2
    assert ("✓" in screen.verdict) == (bool(new) and is_earned and before.idxmax() != after.idxmax())


def test_a_moved_full_stop_earns_no_tick(show):
    screen = show(experiment="source", guess=1, text="I am hungry.", other="I am hungry?").screen
    assert "✓" not in screen.verdict and "matters little" not in screen.summary


@pytest.mark.parametrize("other", ["", "Mary loves Tom."])
def test_a_swap_with_the_first_word_shows_its_tokens_and_can_be_mended(show, other):
    page = show(experiment="order", guess=2, text="Tom loves Mary.", other=other)
    assert [chip[0] for chip in lines(page.screen)[0]] == ["tom", "␣mary", "↔", "mary", "␣tom"]
    assert "first word" in page.screen.summary and "✓" not in page.screen.verdict
    mended = follow(show, page, page.screen.controls[-1].options[0].go)
    assert "✓" in mended.screen.verdict and mended.view.experiment.own == "Tom loves Mary."


# Windows


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("text", [LONG, "Cat, cat and dog.", PAIRS[0][0] + PAIRS[1][0]])
def test_every_token_of_the_text_is_coloured_and_named_on_the_word_map(show, text, narrow):
    page = show(stage="encoder-embedding", part="map", text=text, narrow=narrow)
    traces = page.screen.chart.traces
    own = [trace for trace in traces if trace.get("mode") == "markers"][-1]
    *_, own_names, grey_names = (trace for trace in traces if trace.get("mode") == "text")
    assert len(own["x"]) == len(own_names["text"]) == len(set(page.scene.run.source_ids))
    assert not set(map(str.casefold, grey_names["text"])) & set(page.scene.run.source_tokens)


@pytest.mark.parametrize("stage", ["encoder-attention", "masked-attention"])
@pytest.mark.parametrize("part", ["bias", "grid"])
def test_a_window_holds_the_diagonal_that_its_text_describes(show, stage, part):
    for head, place in [(1, 2), (2, 20), (1, 99), (2, 99)]:
        page = show(stage=stage, part=part, head=head, token=place, step=place, **T5)
        title = page.screen.chart.layout["xaxis"]["title"]["text"]
        first, last = map(int, span.groups()) if (span := re.search(r"(\d+)–(\d+)", title)) else (1, 999)
        assert len(page.scene.run.source_ids) > 16 and first <= page.scene.place.position + 1 <= last


def test_tokens_are_set_smaller_before_their_first_row_scrolls_away(show):
    drawing = show(model="long", stage="tokens", text=LONG.lower() * 2, token=999).screen.drawing
    assert drawing.height <= 380


# Numbers


def test_digits_are_added_only_until_different_values_look_different():
    cases = [-0.3, -0.34, -0.34], [-0.341, -0.338], [0.00001, -0.00001]
    assert list(map(digits_to_tell_apart, cases)) == [2, 3, 5]


@pytest.mark.parametrize("pair", sample(PAIRS[::20], 2))
def test_finished_beams_never_look_equal(show, pair):
    options = show(experiment="beams", text=pair[1], beams=6).screen.controls[1].options
    scores = [as_float(option.label.split()[0]) for option in options]
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize("model", sample(["bundled", "bundled-gpt", "bundled-bert"], 1))
def test_no_number_or_choice_depends_on_the_screens_width(show, model):
    view = {"model": model} | {"text": LONG.replace("bread", "＿" if "bert" in model else "bread")[:-8]}
    for wide, narrow in zip(every_screen(show, **view), every_screen(show, narrow=True, **view), strict=True):
        where = wide.scene.stage.name, wide.scene.part
        assert wide.screen.worked == narrow.screen.worked and wide.screen.text == narrow.screen.text, where
        # The sentence that says how many numbers are drawn is about the picture at hand.
        assert len({one.screen.summary.partition("The first")[0] for one in (wide, narrow)}) == 1, where


# Parts that are not there


@pytest.mark.parametrize("off", sample(["future-mask", "cross-attention,decoder.1.1"], 1))
def test_the_encoders_screens_say_nothing_of_the_decoders_switches(show, off):
    for stage, part in tour.every_stop(show().scene.model):
        if stage.side == "encoder" and stage.kind != "overview":
            plain, switched = (show(stage=stage.name, part=part, off=one).screen for one in ("", off))
            assert (plain.text, plain.note) == (switched.text, switched.note), (stage.name, part)


@pytest.mark.parametrize("stage", ["encoder-attention", "masked-attention", "cross-attention"])
@pytest.mark.parametrize("off", ["", "future-mask"])
def test_a_sheet_speaks_of_the_mask_only_if_it_has_one(show, stage, off):
    screen = show(model="bundled-tiny", stage=stage, part="numbers", sheet=5, step=3, off=off).screen
    assert ("mask" in screen.text) == ("−∞" in writing(screen)) == (stage == "masked-attention" and not off)


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize(
    ("stage", "part"), [("overview", "flow"), ("next-token", "main"), ("next-token", "recap")]
)
def test_a_finished_sentence_is_said_to_get_no_continuation(show, lang, stage, part):
    page = show(lang, model="bundled-gpt", text="I like cats.", stage=stage, part=part)
    assert not page.scene.run.text and page.screen.summary.endswith((".", "。"))


@pytest.mark.parametrize("stage", ["overview", "next-token"])
def test_the_end_token_is_named_only_where_it_was_chosen(show, stage):
    page = show(model="bundled-gpt", text="I like", target="cats", stage=stage, step=99)
    ends = page.scene.checkpoint.generation.ends(page.scene.run.output_ids[-1])
    assert ("end token" in page.screen.summary) == ends


def test_a_single_head_is_never_spoken_of_as_several(show):
    for page in every_screen(show, model="bundled-tiny"):
        screen = page.screen
        said = " ".join([screen.text, screen.summary, screen.note, *writing(screen)])
        assert not re.search(r"\b1 (heads|times)|heads averaged|average the heads|\de-\d", said), said


@pytest.mark.parametrize(
    ("off", "claim"),
    sample(
        [
            ("layer-norm", "sum is normalised|Normalising the sum"),
            ("encoder-positions,decoder-positions", "off fixed waves"),
        ],
        1,
    ),
)
def test_a_part_that_is_off_is_not_said_to_act(show, off, claim):
    assert not [page for page in every_screen(show, off=off) if re.search(claim, page.screen.text)]


@pytest.mark.parametrize("model", ["bundled", "bundled-tiny"])
def test_nearby_positions_are_called_alike_only_where_they_are_most_so(show, model):
    screen = show(model=model, stage="encoder-embedding", part="distance").screen
    _, near, *further = screen.chart.traces[0]["z"][0]
    assert ("Nearby" in screen.title) == (near > max(further)) == (model == "bundled")


# Senses


@pytest.mark.parametrize(
    ("name", "uses", "lookalikes"),
    [
        (
            "kara",
            "今から行く。 うちから近い。 寒いからいやだ。 東京からは遠い。",
            "カレーはからい。 少しからいです。 からだが痛い。 わからない。 分からない。 ちからが強い。",
        ),
        (
            "hiku",
            "ギターをひいた。 かぜをひきました。",
            "山がひくい。 ひかりが見える。 ひきだしを開ける。 猫が二ひきいる。",
        ),
        ("hon", "毎日本を読む。 三本買った。", "日本の夏 本音を言う。 本州 六本木 見本を見る。"),
    ],
)
def test_a_word_is_not_found_inside_another(bundled, name, uses, lookalikes):
    texts = [*uses.split(), *lookalikes.split()]
    found = [text for text in texts if sense_words.words()[name].position(bundled.source, text) is not None]
    assert found == uses.split()
