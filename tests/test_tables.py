"""Files of examples, as people and spreadsheets save them."""

import csv
import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.files.tables import read_table
from explorer.training.corpus import PAIR
from tests.conftest import refusal

PAIRS = [
    ("はい、猫です。", 'Yes, it is a "cat".'),
    ("パンが好きだ。", "I like bread; she does not."),
    ("駅はどこですか。", "Where is the station?"),
    ("雨が降った。", "It rained."),
]
TRIPLE = "passage", "question", "answer"


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def tabbed(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, name="p.tsv", columns=PAIR):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, columns)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.tsv", tabbed(PAIRS)),
        ("p.tsv", "\ufeff" + tabbed(PAIRS).replace("\n", "\r\n\r\n") + "\t\t\r\n"),
        ("p.tsv", tabbed(PAIRS).replace("\n", "\tCC-BY\t7\r")),
        ("p.tsv", tabbed(PAIRS).replace("\n", "\r", 2).replace("\t", " \t ")),
        ("p.tsv", tabbed(PAIRS).replace("It rained", "It\rrained")),
        ("p.tsv", tabbed(PAIRS[:2]) + "\ufeff" + tabbed(PAIRS[2:])),
        ("p.tsv", unicodedata.normalize("NFD", tabbed(PAIRS))),
        ("p.tsv", saved(PAIRS, delimiter="\t")),
        ("p.tsv", saved(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL)),
        ("p.tsv", saved([(ja, en.replace(" ", "\n", 1)) for ja, en in PAIRS], delimiter="\t")),
        ("p.tsv", saved([(ja, en.replace(" ", "\t", 1)) for ja, en in PAIRS], delimiter="\t")),
        ("p.csv", tabbed(PAIRS)),
        ("p.csv", "\ufeff" + saved(PAIRS)),
        ("p.CSV", "\ufeff" + saved(PAIRS, delimiter=";") + ";\r\n"),
        ("p.csv", saved([(ja, en.replace(" ", "\n", 1), "") for ja, en in PAIRS])),
        ("p.csv", saved([(*PAIRS[0], "a note"), (*PAIRS[1], ""), *PAIRS[2:]])),
    ],
)
def test_the_clean_result_without_a_word(read, name, content):
    table = read(content, name)
    assert (table.rows, table.notices) == (PAIRS, [])


NUMBERED = list(enumerate(PAIRS, 1000))


@pytest.mark.parametrize("name, save", [("p.tsv", tabbed), ("p.csv", saved)])
@pytest.mark.parametrize(
    "rows",
    [
        [("Japanese", "English"), *PAIRS],
        [("日本語", "英語"), *PAIRS[:2], ("日本語", "英語"), *PAIRS[2:]],
        [("sentence_ja", "sentence_en"), *PAIRS],
        [("Nihongo", "Eigo"), *PAIRS],
        [("Unit 3", ""), ("Exported:", "2026-04-01"), ("", ""), ("原文", "訳文"), *PAIRS],
        [(n, ja, n + 4000, en) for n, (ja, en) in NUMBERED],
        [(n, "jpn", ja, n, "eng", en) for n, (ja, en) in NUMBERED],
        [(f"s-{n}", ja, en, "a note") for n, (ja, en) in NUMBERED],
        [(ja, n, en, n) for n, (ja, en) in NUMBERED],
        [("", *pair) for pair in PAIRS],
        [("", "ja", "en"), *((n, *pair) for n, pair in NUMBERED)],
        [("Nr", "Satz", "Übersetzung"), *((n, *pair) for n, pair in NUMBERED)],
    ],
)
def test_headers_and_ids_are_left_out_with_a_notice(read, name, save, rows):
    table = read(save(rows), name)
    assert table.rows == PAIRS and table.notices
    assert all(name in notice.message(lang) for notice in table.notices for lang in ("en", "ja"))


@pytest.mark.parametrize(
    "rows",
    [
        [("123", "321"), ("45", "54"), ("6", "6")],
        [("123", "321", "easy"), ("45", "54", "hard"), ("6", "6", "short")],
        [("1", "one", "CC-BY"), ("2", "two", "CC-BY"), ("3", "three", "CC-BY")],
        [("日本語", "Japanese"), ("英語", "English"), *PAIRS],
        [("猫", "cat"), *PAIRS],
        [("DNA", "DNA"), *PAIRS],
        [("例：", "Example:"), *PAIRS],
        [("「はい、どうぞ」", '"Yes, please."'), ("はい。", '"Yes."'), *PAIRS],
        [('"Wait.', "「待て。"), ('Go."', "行け」"), *PAIRS],
    ],
)
def test_what_only_looks_like_ids_headers_or_quoting_stays(read, rows):
    table = read(tabbed(rows))
    assert (table.rows, table.notices) == ([row[:2] for row in rows], [])


def test_a_doubtful_header_is_kept_and_named(read):
    table = read(tabbed([("Satz", "Phrase"), *[("Es regnet.", "Il pleut.")] * 5]))
    assert len(table.rows) == 6 and "line 1" in str(table.notices[0])


def test_numbered_sentences_without_translations_are_named(read):
    table = read(tabbed((n, ja) for n, (ja, _) in NUMBERED))
    assert "column 1 looks like ids" in str(table.notices[0])


def test_a_header_places_the_columns_of_a_question(read):
    triple = "箱は3つある。", "箱はいくつ？", "3"
    assert read(tabbed([("質問", "答え", "本文"), (*triple[1:], triple[0])]), columns=TRIPLE).rows == [triple]
    assert read(tabbed([(1, *triple), (2, *triple)]), columns=TRIPLE).rows == [triple] * 2
    assert "an answer" in str(refusal(read, tabbed(PAIRS), columns=TRIPLE))


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("p.tsv", "a\tb\n\nno tab", "p.tsv, line 3"),
        ("p.tsv", "a\tb\n\n\tonly the second", "p.tsv, line 3"),
        ("p.tsv", "a\t\tnote\nb\t\tother", "p.tsv, line 1"),
        ("p.csv", "a,b\n猫,cat".encode("cp932"), "CSV UTF-8"),
        ("p.txt", tabbed(PAIRS).encode("utf-16"), "CSV UTF-8"),
        ("p.tsv", "Japanese\tEnglish\n", "no examples"),
        ("p.tsv", "a\tb\0", "NUL"),
        ("p.csv", "", "no examples"),
        ("p.csv", "猫だ。,A cat.\nはい。,Yes, it is.\n犬だ。,A dog.", "line 2: this row has more cells"),
        ("p.csv", '猫だ。,A cat.\nはい。,"Yes," he said.', "line 2: a double quote"),
        ("p.csv", "Ja, bitte.;Yes, please.", "semicolons"),
    ],
)
def test_a_refusal_names_its_cause(read, name, content, says):
    assert says in str(refusal(read, content, name))


@pytest.mark.parametrize("title", ["Unit 3\n\n", "Unit 3\t\n\t\n", "# Unit 3\nExported:\t2026-04-01\n"])
def test_the_remedy_for_a_title_works(read, title):
    content = title + tabbed(PAIRS)
    problem = refusal(read, content)
    assert problem.key == "title"
    assert read("\n".join(content.split("\n")[problem.values["table"] - 1 :])).rows == PAIRS


def test_the_remedy_for_commas_works(read):
    assert "ends in .csv" in str(refusal(read, saved(PAIRS), "p.txt"))
    assert read(saved(PAIRS), "p.txt.csv").rows == PAIRS


sentences = st.text("ab猫 ,;\"'", max_size=8).map(lambda text: f"{text}x.".strip())


@given(st.lists(st.tuples(sentences, sentences), max_size=5), st.sampled_from(",;"))
def test_any_sentences_survive_a_spreadsheet(read, pairs, separator):
    rows = PAIRS + pairs
    assert read("\ufeff" + saved(rows, delimiter=separator), "p.csv").rows == rows
