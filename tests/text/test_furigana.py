"""A text with furigana gives the result of the text without it, and a notice."""

import unicodedata

import numpy as np
import pytest

import explorer
from explorer.hosts.cli import main
from explorer.tasks.furigana import furigana_notices, without_furigana
from explorer.training.data.corpus import PAIR, read_examples

CLEAN = "先生は学校へ行きました。"
TYPED = "先生《せんせい》は学校（がっこう）へ行きました。"


@pytest.mark.parametrize("brackets", ["《》", "（）", "()", "[]", "【】", "〈〉"])
@pytest.mark.parametrize(
    ("word", "reading"),
    [
        ("先生", "せんせい"),
        ("毎日学校", "がっこう"),
        ("今日", "きょう"),
        ("人々", "ひとびと"),
        ("東京", "トウキョウ"),
        ("東京", "ﾄｳｷｮｳ"),
        ("食べ物", "たべもの"),
        ("お父さん", "おとうさん"),
        ("受付", "うけつけ"),
        ("夏目漱石", "なつめ そうせき"),
        ("3日", "みっか"),
        ("10月", "じゅうがつ"),
        ("学校", unicodedata.normalize("NFD", "がっこう")),
    ],
)
def test_a_reading_is_left_out(word, reading, brackets):
    text = f"あの{word}{reading.join(brackets)}です。"
    assert without_furigana(text) == f"あの{word}です。"
    assert reading in furigana_notices(text)[0].message("ja")


def test_aozora_bunkos_notation_needs_no_dictionary():
    assert without_furigana("あの｜本気《マジ》な小鳥遊《たかなし》さん") == "あの本気な小鳥遊さん"


@pytest.mark.parametrize(
    "text",
    [
        "果物（りんご）を買った。",
        "明日（たぶん）行きます。",
        "先生（やさしい）と猫（たま）",
        "会議（オンライン）に出る。",
        "東京（日本の首都）に住む。",
        "彼は（は）と書いた。",
        "（せんせい）",
        "映画《となりのトトロ》を見た。",
        "我喜欢《红楼梦》。",
        "猫が[MASK]。面白い(笑)",
        "I like cats (and dogs).",
    ],
)
def test_other_brackets_stay(text):
    assert without_furigana(text) == text and not furigana_notices(text)


def test_in_python(bundled):
    typed, clean = explorer.run(bundled, TYPED), explorer.run(bundled, CLEAN)
    assert (typed.source_tokens, typed.text) == (clean.source_tokens, clean.text)
    assert [notice.key for notice in typed.notices] == ["furigana"] and not clean.notices
    forced = explorer.run(bundled, "He went to school.", target=TYPED)
    assert forced.text == CLEAN and forced.notices[0].key == "furigana"


def test_on_the_page(show):
    typed, clean = show(text=TYPED), show(text=CLEAN)
    assert typed.scene.run.source_tokens == clean.scene.run.source_tokens and typed.typed.text == TYPED
    assert [notice.key for notice in typed.notices] == ["furigana"] and not clean.notices


def test_in_commands(bundled, tmp_path, capsys):
    (tmp_path / "in.txt").write_text(f"{CLEAN}\n{TYPED}\n", encoding="utf-8")
    main(["generate", str(tmp_path / "in.txt")])
    out, err = capsys.readouterr()
    assert out.splitlines() == [explorer.run(bundled, CLEAN).text] * 2 and err.startswith("Line 2: Furigana")

    main(["trace", TYPED, "--target", TYPED, "--out", str(tmp_path / "t.npz")])
    saved = np.load(tmp_path / "t.npz")
    assert saved["source_text"] == saved["output_text"] == CLEAN and "せんせい" in capsys.readouterr().err


def test_in_a_file_of_examples(tmp_path, capsys):
    (tmp_path / "p.tsv").write_text(f"猫だ。\tA cat.\n{TYPED}\tHe went.\n", encoding="utf-8")
    assert read_examples(tmp_path / "p.tsv", PAIR).rows == [("猫だ。", "A cat."), (CLEAN, "He went.")]
    assert "1 of the 2 examples, the first at line 2" in capsys.readouterr().err
