"""Where a model's tokens meet typed text: a filled blank, and a continuation's target."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import BertWordPieceTokenizer

import explorer
from explorer.hosts.cli import main
from explorer.inference.filling import filled
from explorer.inference.notices import notices
from explorer.tasks.filling import with_masks
from explorer.tokenization.fast import FastTokenizer

PIECES = ["[UNK]", "[CLS]", "[SEP]", "[MASK]", "went", "back", "##s", ",", ".", "-", "猫", "犬"]


@pytest.fixture(scope="module")
def wordpiece():
    library = BertWordPieceTokenizer({piece: n for n, piece in enumerate(PIECES)})
    return FastTokenizer(json.loads(library.to_str()), "[MASK]")


@pytest.mark.parametrize(
    ("text", "chosen", "result"),
    [
        ("We [MASK][MASK] to school.", "went back", "We went back to school."),
        ("We [MASK] [MASK] to school.", "went ##s", "We wents to school."),
        ("We[MASK]to school[MASK]", "went .", "We went to school."),
        ("Yes[MASK][MASK] (or [MASK])", ", back went", "Yes, back (or went)"),
        ("Well-[MASK], “[MASK]” [MASK][MASK]x", "went back back -", "Well-went, “back” back-x"),
        ("私は[MASK][MASK]が好き", "猫 犬", "私は猫犬が好き"),
        ("[MASK][MASK] home", "[MASK] went", "[MASK] went home"),
    ],
)
def test_only_a_piece_with_hashes_joins_a_word(wordpiece, text, chosen, result):
    assert filled(wordpiece, text, [PIECES.index(piece) for piece in chosen.split()]) == result


@pytest.mark.parametrize(
    ("text", "chosen", "result"),
    [
        ("It was [MASK]—very cold.", "▁", "It was —very cold."),
        ("It was [MASK] cold.", "▁", "It was cold."),
        ("It was [MASK] [MASK].", "▁ s", "It was s."),
        ("[MASK] cat [MASK][MASK] here", "▁The s ▁are", "The cats are here"),
    ],
)
def test_a_token_that_marks_spaces_brings_its_own(text, chosen, result):
    tokenizer = explorer.load("bundled-bert").source
    assert filled(tokenizer, text, [tokenizer.ids[piece] for piece in chosen.split()]) == result


def test_a_blank_that_is_filled_with_a_space_gets_a_notice():
    checkpoint = explorer.load("bundled-bert")
    found = notices(checkpoint, "It was [MASK]—very cold.", [checkpoint.target.ids["▁"]])
    assert "space_for_blank" in [notice.key for notice in found]


@given(st.text("a1 _＿猫", max_size=12))
def test_a_line_is_a_blank_unless_it_joins_two_words(text):
    def blank(line):
        joins = re.fullmatch("[a1]_+[a1]", text[max(0, line.start() - 1) : line.end() + 1])
        return line[0] if joins else "[MASK]"

    assert with_masks(text) == re.sub("[_＿]+", blank, text)


@pytest.mark.parametrize(
    ("text", "target", "added"),
    [
        ("I like", "cats.", " cats."),
        ("I like", "  cats. ", " cats."),
        ("I like cats", ", too.", ", too."),
        ("I went to the café", "yesterday.", " yesterday."),
        ("He said,", '"Go."', ' "Go."'),
        ('He said, "', 'Go."', 'Go."'),
        ("He is well-", "known.", "known."),
        ("私は", "猫が好きです。", "猫が好きです。"),
        ("私は", "Tomです。", "Tomです。"),
    ],
)
def test_a_target_follows_its_text_by_one_rule_everywhere(text, target, added, show, tmp_path, capsys):
    on_page = show(model="bundled-gpt", text=text, target=target).scene.run
    assert on_page.text == added
    assert explorer.run(on_page.checkpoint, text, target=target).output_ids == on_page.output_ids
    if target == "cats.":
        main(["trace", text, "--target", target, "--model", "bundled-gpt", "--out", str(tmp_path / "t.npz")])
        assert capsys.readouterr().out == f"{added}\n"
