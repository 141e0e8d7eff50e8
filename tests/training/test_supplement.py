"""The extra training pairs say the same on both sides, and hold no held-out sentence."""

import random
import re

import pytest
import torch

import explorer
from supplement import casual, lexicon, numbers, phrases, sentences
from supplement.__main__ import Supplement, without
from supplement.latin import on_both_sides
from supplement.mean import write_mean


@pytest.mark.parametrize(
    ("number", "kanji", "words"),
    [(2, "二", "two"), (16, "十六", "sixteen"), (60, "六十", "sixty"), (91, "九十一", "ninety-one")],
)
def test_numbers_are_spelled_in_both_languages(number, kanji, words):
    assert (numbers.in_kanji(number), numbers.in_words(number)) == (kanji, words)


def test_a_number_changes_alike_on_both_sides():
    corpus = [("箱に鉛筆が３本ある。", "There are three pencils in the box.")] * 50
    made = list(numbers.with_other_numbers(corpus, random.Random(0)))
    assert len(set(made)) > 20
    for japanese, english in made:
        value = numbers.VALUES[japanese.removeprefix("箱に鉛筆が").removesuffix("本ある。")]
        assert english.split()[2] in (str(value), numbers.in_words(value))


@pytest.mark.parametrize(
    "pair",
    [
        ("8時半に着く。", "It arrives at 8:30."),
        ("二人で三時に会う。", "The two meet at three."),
        ("三日に会う。", "We meet on day three."),
        ("五人いる。", "There are a few."),
    ],
)
def test_a_doubtful_number_is_left_alone(pair):
    assert not list(numbers.with_other_numbers([pair], random.Random(0)))


def test_a_name_changes_alike_on_both_sides():
    made = set(phrases.with_listed_words([("トムは明日走る。", "Tomorrow Tom runs.")], random.Random(0)))
    assert ("鈴木さんは明日走る。", "Tomorrow Suzuki runs.") in made


def test_only_a_whole_word_makes_a_frame():
    corpus = [
        ("本がある。", "There is a book."),
        ("日本の本屋だ。", "A book shop."),
        ("本だ。", "Two books."),
    ]
    (frame,) = lexicon.frames(corpus, [("本", "book")])
    assert frame.filled(("試験", "exam")) == ("試験がある。", "There is an exam.")
    assert lexicon.Frame("{}だ。", "{} it is.").filled(("iPad", "iPad")) == ("iPadだ。", "iPad it is.")


def test_slots_keep_their_partners_when_the_order_changes():
    fillers = {"x": iter([("一", "one"), ("二", "two")]).__next__}
    assert sentences.filled("{x}より{x}={x2} over {x}", fillers) == ("一より二", "Two over one")


@pytest.mark.slow
def test_whatever_is_latin_or_digits_stands_on_both_sides():
    corpus = [("トムは箱を２０個見た。", "Tom saw 20 boxes."), ("猫が来た。", "The cat came.")] * 9
    supplement = Supplement(corpus)
    copied = 0
    for japanese, english in supplement.both_ways() + supplement.one_way():
        assert not re.search("[{}|\0]", japanese + english)
        for word in re.findall("[A-Za-z]{3,}|[0-9]{3,}", japanese) if not japanese.isascii() else []:
            assert word.lower() in english.lower()
            copied += 1
    assert copied > 20000


def test_only_a_known_name_keeps_its_capitals():
    assert [on_both_sides(name) for name in ("YouTube", "Cameora")] == [
        ("YouTube", "YouTube"),
        ("cameora", "cameora"),
    ]


def test_a_copied_word_gains_no_capital_at_the_start():
    frame = lexicon.Frame("{}だ。", "{} it is.")
    assert frame.filled(("cameora", "cameora")) == ("cameoraだ。", "cameora it is.")
    assert frame.filled(("猫", "cats")) == ("猫だ。", "Cats it is.")


def test_casual_speech_changes_only_the_manner():
    rng = random.Random(0)
    said = {casual.casually("とても疲れてしまった。", casual.JAPANESE, rng) for _ in range(300)}
    assert "めっちゃ疲れちゃった。" in said and all("疲れ" in sentence for sentence in said)


def test_held_out_sentences_stay_out():
    pairs = [("猫", "cat"), ("こんにちは。", "Hello."), ("犬", "dog")]
    assert without([("猫。", "Meow."), ("やっほー", "HELLO!")], pairs) == [("犬", "dog")]


@pytest.mark.slow
def test_the_mean_of_two_models_opens_and_lies_between_them(bundled, tmp_path):
    questions = explorer.load("bundled-questions")
    write_mean([questions.folder, bundled.folder], tmp_path / "mean")
    mean = explorer.load(tmp_path / "mean")
    assert mean.tasks == questions.tasks
    for ours, *theirs in zip(*(one.model.parameters() for one in (mean, questions, bundled)), strict=True):
        torch.testing.assert_close(ours, sum(theirs) / 2, rtol=1e-3, atol=1e-6)
