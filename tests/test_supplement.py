"""The extra training pairs say the same on both sides, and hold no held-out sentence."""

import random

import pytest

from supplement import numbers, phrases
from supplement.__main__ import extra_pairs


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
    made = set(phrases.with_other_names([("トムは明日走る。", "Tomorrow Tom runs.")], random.Random(0)))
    assert ("鈴木は明日走る。", "Tomorrow Suzuki runs.") in made


def test_held_out_sentences_stay_out():
    assert ("猫", "cat") in extra_pairs([], [])
    made = extra_pairs([], [("猫。", "Meow."), ("やっほー", "HELLO!")])
    assert ("猫", "cat") not in made and ("こんにちは。", "Hello.") not in made
