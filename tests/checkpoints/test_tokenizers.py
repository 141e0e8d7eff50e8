"""Every tokenizer keeps typed special tokens as text, and says what it cannot read."""

import random
import sys
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explorer
from explorer.checkpoints.vocabulary import japanese
from explorer.hosts.cli import main
from tests import tiny
from tests.conftest import from_hub, refusal

KINDS = ["marian", "t5", "t5-fast-tokenizer", "gpt2", "gpt2-unigram", "llama-older", "bert", "bert-unigram"]
KINDS += ["gpt2-older", "gpt2-rinna", "qwen3", "qwen3-biased", "llama3", "mt5", "mt5-fast-tokenizer"]
KINDS += ["bert-older", "bert-japanese", "bert-japanese-characters"]
SNIPPETS = [
    "the",
    " cat",
    "Tom's",
    "  ",
    "\n",
    "\t",
    "。",
    "図書館で",
    "本を読みました",
    "私は",
    "猫が",
    "ｶﾞ",
    "か\u3099",
]
SNIPPETS += [
    "ｃａｔ",
    "12",
    "²",
    "㋿",
    "\u3000",
    "é",
    "🐟",
    "한",
    "\u1112\u1161",
    "?",
    "-",
    "´",
    "<think>",
    "[MASK]",
]


@pytest.fixture(scope="module")
def model(tiny_folder, bundled):
    @cache
    def named(name):
        if name == "t5-small":
            return from_hub("google-t5/t5-small")
        return bundled if name == "bundled" else explorer.load(tiny_folder(name))

    return named


@pytest.mark.parametrize("name", [name for name in KINDS if name != "gpt2-rinna"])
def test_any_text_gets_the_ids_of_the_reference(model, name):
    ours, theirs, rng = model(name).source, tiny.reference(model(name).folder)[1], random.Random(0)
    snippets = [one for one in SNIPPETS if (name, one) != ("gpt2-unigram", "[MASK]")]  # it finds that piece
    for _ in range(150):
        text = "".join(rng.choices(snippets, k=rng.randint(1, 6)))
        assert ours.encode(text) == theirs(text).input_ids, text
        assert ours.encode(text, framed=False) == [token.id for token in ours.tokens(text)]


def test_rinna_lowers_the_case_adds_no_end_token_and_has_its_own_unknown_one(model):
    ours, theirs = model("gpt2-rinna").source, tiny.reference(model("gpt2-rinna").folder)[1]
    for text in ("The CAT  saw", "私は図書館で Tom を"):
        assert [*ours.encode(text), theirs.eos_token_id] == theirs(text.lower()).input_ids
    assert ours.decode(ours.encode("猫🐟が")) == "猫<unk>が"


@pytest.mark.parametrize("name", tiny.JAPANESE_BERT)
def test_mecab_tokens_keep_their_places_in_the_text_as_typed(model, name):
    tokenizer, text = model(name).source, "ｶﾞ㋿の  ｃａｔ\0猫[MASK] 本"
    typed = {tokenizer.piece(token.id).lstrip("#"): token.typed(text) for token in tokenizer.tokens(text)}
    assert (typed["猫"], typed["[MASK]"], typed["本"], typed["の"]) == ("猫", "[MASK]", "本", "の")
    assert typed["和"] == "㋿" and typed.get("cat", typed.get("c")) in ("ｃａｔ", "ｃ")
    run = explorer.run(model(name), "ｶﾞは[MASK]です")
    assert tokenizer.foreign_letters("猫[MASK]") == []
    assert run.text == f"ｶﾞは{run.output_tokens[0].lstrip('#')}です"


@pytest.mark.parametrize("missing", ["fugashi", "unidic_lite"])
def test_without_mecab_the_extra_is_named(tiny_folder, monkeypatch, missing):
    monkeypatch.setattr(japanese, "find_spec", lambda name: name != missing)
    problem = refusal(explorer.load, tiny_folder("bert-japanese"))
    assert all('pip install ".[japanese]"' in problem.message(lang) for lang in ("en", "ja"))


def test_a_library_that_cannot_be_imported_is_not_called_damage(tiny_folder, monkeypatch):
    folder = tiny_folder("mt5")
    monkeypatch.setitem(sys.modules, "sentencepiece.sentencepiece_model_pb2", None)
    with pytest.raises(ImportError):
        explorer.load(folder)


@pytest.mark.parametrize("name", ["bundled", "t5", "llama3", "bert-japanese"])
def test_a_text_that_swells_when_it_is_normalised_is_refused(model, name):
    assert refusal(explorer.run, model(name), "ﷺ" * 19_999).key in ("too_long", "too_many_tokens")


@pytest.mark.parametrize("name", KINDS)
def test_only_a_blank_can_be_typed(model, name):
    tokenizer = model(name).source
    for token_id in tokenizer.special_ids:
        for text in (tokenizer.piece(token_id), f"cat {tokenizer.piece(token_id)} dog"):
            found = set(tokenizer.encode(text, framed=False)) & tokenizer.special_ids - {tokenizer.unknown_id}
            assert found == ({token_id} if token_id == tokenizer.blank_id else set())
    assert (tokenizer.blank_id is not None) == name.startswith("bert")


@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=40)
@given(text=st.text(st.characters() | st.sampled_from("the cat ²~が\n"), max_size=12))
def test_any_text_has_a_visible_label_for_each_token_and_names_what_is_unknown(model, name, text):
    tokenizer = model(name).source
    ids, labels = tokenizer.encode(text), tokenizer.text_labels(text)
    assert len(labels) == len(ids) and all(label.strip() and label.isprintable() for label in labels)
    if tokenizer.unknown_id in ids and not any(map(str.isspace, text)):
        assert any(misread.read_as is None for misread in tokenizer.unreadable(text))
    assert len(tokenizer.decode(ids).splitlines()) <= 1


@pytest.mark.parametrize(
    ("name", "text", "key", "named", "label"),
    [
        ("t5-small", "The trip takes 3~4 hours.", "unknown_characters", "“~”", "~ <unk>"),
        ("t5-small", "Tōkyō", "unknown_characters", "“ō”", "ō <unk>"),
        ("t5-small", "To\u0304kyo\u0304", "unknown_characters", "“ō”", "o\u0304 <unk>"),
        ("t5-small", "¥500", "unknown_characters", "“¥”", "¥ <unk>"),
        ("t5-small", "x < 3", "unknown_characters", "“<”", "< <unk>"),
        ("t5-small", "a shrine (神社)", "unknown_script", "“神社”", "神社 <unk>"),
        ("t5-small", "10² cats", "changed_characters", "²→2", "102 (²)"),
        ("t5-small", "a \ufffd cat", "dropped_characters", "“\ufffd”", "cat (\ufffd)"),
        ("bundled", "1½個", "changed_characters", "½→1⁄2", "2 (½)"),
        ("marian", "the cat~dog", "unknown_characters", "“~”", "~ <unk>"),
        ("t5-fast-tokenizer", "the cat~dog", "unknown_characters", "“~”", "~ <unk>"),
        ("bert", "猫が [MASK]", "changed_characters", "が→か", "か (が)"),
        ("bert", "the cat🐟 [MASK]", "unknown_characters", "“🐟”", "cat🐟 [UNK]"),
        ("bert", "the c\ue000at [MASK]", "dropped_characters", "<0xEE>", "cat (<0xEE><0x80><0x80>)"),
    ],
)
def test_a_misread_character_is_named_and_stays_visible(model, name, text, key, named, label):
    run = explorer.run(model(name), text, max_tokens=1)
    assert named in {notice.key: str(notice) for notice in run.notices}[key]
    assert label in run.source_tokens


def test_an_unknown_token_in_the_output_is_shown(model):
    run = explorer.run(model("t5-small"), "The trip takes 3~4 hours.", question="How long is the trip?")
    assert run.text == "3<unk>4 hours" and "“3<unk>4 hours”" in str(run.notices[-1])


def test_so_it_is_by_generate(model, tmp_path, capsys):
    (tmp_path / "in.txt").write_text("The trip takes 3~4 hours.\tHow long is the trip?\n")
    main(
        ["generate", str(tmp_path / "in.txt"), "--model", str(model("t5-small").folder), "--task", "question"]
    )
    assert capsys.readouterr().out == "3<unk>4 hours\n"


@pytest.mark.parametrize("name", ["marian", "t5", "t5-fast-tokenizer"])
def test_a_marked_text_keeps_its_spaces(model, name):
    tokenizer = model(name).source
    for text in ("the cat~dog saw ~ a fish~", "~ the cat", "the cat"):
        assert tokenizer.decode(tokenizer.encode(text)) == text.replace("~", "<unk>")


def test_so_is_one_in_a_target(model):
    run = explorer.run(model("t5-small"), "How long?", target="3~4 m²")
    assert [notice.key for notice in run.notices] == [
        "target_unknown_characters",
        "target_changed_characters",
    ]
    assert "~ <unk>" in run.output_tokens and "~ <unk>" in run.decoder_tokens


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bundled", "\ufeffＩ’m  ﬁne… ｶﾞｲﾄﾞ，か\u3099き～？ CAFÉ I´m ❤\ufe0f 👩\u200d🏫\r\n"),
        ("t5-small", "\ufeffＴhe café’s ﬁne… cafe\u0301\u200b\r\n"),
        ("gpt2", "Tōkyō 3~4 m² 🐟\n"),
        ("bert", "The\tCAT\u200b."),
    ],
)
def test_a_harmless_spelling_gets_no_notice(model, name, text):
    assert model(name).source.unreadable(text) == []


def test_byte_level_tokens_show_their_characters(model):
    tokenizer = model("gpt2").source
    ids = tokenizer.encode("🐟 cat\n")
    assert tokenizer.labels(ids) == ["🐟 1/4", "🐟 2/4", "🐟 3/4", "🐟 4/4", "cat", "↵"]
    assert [tokenizer.spelling(ids[0]), tokenizer.spelling(ids[4])] == ["<0xF0>", "␣cat"]
    assert tokenizer.is_rare(ids[0]) and not tokenizer.is_rare(ids[4])
