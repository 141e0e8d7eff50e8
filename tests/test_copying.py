"""What the translation recipe does so that a model can copy words, and read what it should not write."""

import random

import pytest

from explorer.training.batches import PAD_ID
from explorer.training.copying import cut_as_source
from explorer.training.recipes.translate import Translate
from explorer.training.settings import Settings


def recipe(bundled, rows, **settings):
    return Translate(rows, Settings(**settings), Translate.begin(rows, Settings(), bundled).tokenizer)


@pytest.mark.parametrize(
    ("source", "target", "pieces"),
    [
        ("I use Notion.", "Notionを使う。", ["Not", "ion", "を", "使う", "。"]),
        ("Notionを使う。", "I use Notion.", ["I", "▁use", "▁N", "ot", "ion", "."]),
        ("Zoomを使う。", "I use it.", ["I", "▁use", "▁it", "."]),
    ],
)
def test_a_copied_word_is_cut_where_its_source_is(bundled, source, target, pieces):
    taught = recipe(bundled, [("猫です。", "A cat.")])
    spm = taught.target_spm
    ids = cut_as_source(taught.source_spm.encode(source), spm.encode(target), spm)
    assert spm.id_to_piece(ids) == pieces and spm.decode(ids) == target


def test_one_way_pairs_are_never_written(bundled):
    taught = recipe(bundled, [("猫だ", "A cat"), ("犬じゃん", "A dog")], one_way=1)
    targets = [row[row != PAD_ID].tolist() for part in taught.epoch(random.Random(0)) for row in part.target]
    assert sorted(map(taught.target_spm.decode, targets)) == ["A cat", "A dog", "猫だ"]
