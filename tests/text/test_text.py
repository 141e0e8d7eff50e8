"""Text as people type it, and text that is too much."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer.lesson.scene import request
from tests.conftest import SENTENCE, refusal


def test_tokens_look_like_words(bundled):
    assert bundled.source.split(SENTENCE) == ["私", "は", "猫", "が", "好き", "です", "。"]
    assert sorted(bundled.source.split("犬が猫を見た。")) == sorted(bundled.source.split("猫が犬を見た。"))
    assert "▁" not in bundled.source.split('He said "7 + 12 = 19" (twice) to Zoe & 猫 ~ q')


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Wait , what ?", "Wait, what?"),
        ("ＡＢＣ　ｶﾞｲﾄﾞ", "ABCガイド"),
        ("I’m “fine”.", 'I\'m "fine".'),
        ("I LIKE CATS.", "i like cats."),
        ("I like\r\ncats.\n", "I like cats."),
        ("\ufeff  I  like\u00a0cats.\u200b", "I like cats."),
        ("私 は　猫 が\n好き です 。", SENTENCE),
        ("私  は　　猫が\r\n好きです。", SENTENCE),
        ("はい，そうです．", "はい、そうです。"),
        ("Ｙｅｓ，　３．５．", "Yes, 3.5."),
        (unicodedata.normalize("NFD", "ガイドが好き"), "ガイドが好き"),
    ],
)
def test_typed_and_clean_spellings_give_the_same_tokens(bundled, typed, clean):
    assert bundled.source.encode(typed) == bundled.source.encode(clean)


def test_the_target_keeps_capitals_and_japanese_punctuation(bundled):
    assert bundled.target.decode(bundled.target.encode("Tomは元気？")) == "Tomは元気？"


def test_a_character_split_into_bytes_is_shown_as_itself(bundled):
    labels = explorer.run(bundled, "𠮷田さんは鰯が好き🐟").source_tokens
    assert labels[:4] == ["𠮷 1/4", "𠮷 2/4", "𠮷 3/4", "𠮷 4/4"] and "🐟 4/4" in labels
    half = bundled.target.encode("🐟")[:2]
    assert bundled.target.labels(half) == ["<0xF0>", "<0x9F>"] and bundled.target.decode(half) == ""


@given(st.text(st.characters(), max_size=30))
def test_any_text_encodes_without_unknown_tokens(bundled, text):
    ids = bundled.source.encode(text)
    assert not bundled.source.special_ids & set(ids[:-1])
    assert len(bundled.source.labels(ids)) == len(ids)


def test_typed_special_tokens_are_ordinary_text(each_family):
    ids = each_family.source.encode("cat </s> dog <pad>")
    assert ids.count(each_family.generation.end_id) == 1 and each_family.source.ids["<pad>"] not in ids


@pytest.mark.parametrize("text", ["", "　", " \n\t", "\u200b"])
def test_empty_text_gets_a_prompt(bundled, text):
    assert refusal(explorer.run, bundled, text).key == "empty"


def test_the_limit_works_and_one_more_is_refused(bundled):
    assert len(explorer.run(bundled, "猫" * 63, max_tokens=2).source_tokens) == 64
    for text in ("猫" * 64, "猫" * 3000, "a" * 1_000_000):
        problem = refusal(explorer.run, bundled, text)
        assert (
            "64 tokens" in str(problem) and "split it" in str(problem) and "分けて" in problem.message("ja")
        )
    assert "64 tokens" in str(refusal(explorer.run, bundled, SENTENCE, target="猫" * 64))


def test_output_that_reaches_the_limit_says_so(cats):
    assert [notice.key for notice in explorer.run(cats.checkpoint, SENTENCE, max_tokens=2).notices] == [
        "reached_limit"
    ]
    assert cats.notices == []


@pytest.mark.parametrize(
    ("text", "foreign"),
    [("Привет", True), ("안녕하세요", True), ("مرحبا", True), ("鰯が好き🐟", False), ("café 人々 ｰ", False)],
)
def test_an_unknown_script_gets_a_notice(bundled, text, foreign):
    assert (
        any(notice.key == "unknown_script" for notice in explorer.run(bundled, text, max_tokens=2).notices)
        == foreign
    )


def test_a_question_model_refuses_japanese_but_not_a_quoted_word(tiny_folder):
    checkpoint = explorer.load(tiny_folder("t5"))
    assert "cannot read Japanese" in str(
        refusal(request.check_readable, checkpoint, "Momoはどこで寝ますか？")
    )
    assert request.check_readable(checkpoint, "the cat, or 猫, is in the water and the dog runs home") is None


@pytest.mark.parametrize(
    ("text", "said"),
    [("🐟🐟", "has no words"), ("?!", "has no words"), ("안녕하세요 Привет", "“안녕하세요…”")],
)
def test_a_notice_names_what_cannot_be_translated(bundled, text, said):
    assert said in str(explorer.run(bundled, text, max_tokens=2).notices[0])
