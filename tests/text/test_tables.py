"""Files of examples, as people and spreadsheets save them."""

import csv
import io
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.files.tables import Layout, read_table
from explorer.training.data.corpus import PAIR, read_examples, sentences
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
    def read(content, name="p.tsv", names=PAIR, **layout):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, names, Layout(**layout))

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
        ("p.txt", saved(PAIRS, delimiter="\t").replace(PAIRS[1][1], f'"{PAIRS[1][1]}"')),
        ("p.tsv", saved(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL)),
        ("p.tsv", saved([(ja, en.replace(" ", "\n", 1)) for ja, en in PAIRS], delimiter="\t")),
        ("p.tsv", saved([(ja, en.replace(" ", "\t", 1)) for ja, en in PAIRS], delimiter="\t")),
        ("p.csv", tabbed(PAIRS)),
        ("p.csv", "sep=,\r\n" + saved(PAIRS)),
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
        [("話者", "日本語", "英語"), *((who, *pair) for who, pair in zip("甲乙甲丙", PAIRS, strict=True))],
        [("日本語", "読み", "英語"), *((ja, "よみです。", en) for ja, en in PAIRS)],
        [("ja_id", "ja", "en_id", "en"), *((n, ja, n, en) for n, (ja, en) in NUMBERED)],
        [("target", "note", "source"), *((en, "See above.", ja) for ja, en in PAIRS)],
        [("Unit 3", ""), ("Exported:", "2026-04-01"), ("", ""), ("原文", "訳文"), *PAIRS],
        [(n, ja, n + 4000, en) for n, (ja, en) in NUMBERED],
        [(n, "jpn", ja, n, "eng", en) for n, (ja, en) in NUMBERED],
        [(f"s-{n}", ja, en, "a note") for n, (ja, en) in NUMBERED],
        [(ja, n, en, n) for n, (ja, en) in NUMBERED],
        [("", *pair) for pair in PAIRS],
        [("", "ja", "en"), *((n, *pair) for n, pair in NUMBERED)],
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
        [("1", "one"), ("2", "two"), ("3", "three")],
        [("Hund", "chien"), ("Katze", "chat"), ("Pferd", "cheval")],
        [("猫", "cat", "CC-BY"), ("犬", "dog", "CC-BY")],
        [("いいえ", "No"), *PAIRS],
        [("はい、どうぞ。", '"Yes, please."'), *PAIRS],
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


def test_excel_wraps_a_cell_with_a_comma_and_no_other(read):
    table = read(tabbed([("はい。", '"Yes, it is."'), ("「はい、どうぞ」", '"Yes, please."'), *PAIRS[1:]]))
    assert table.rows == [("はい。", "Yes, it is."), ("「はい、どうぞ」", '"Yes, please."'), *PAIRS[1:]]


@pytest.mark.parametrize(
    ("first", "below"),
    [
        (("OK", "okay"), PAIRS),
        (("Nihongo", "Eigo"), [("猫", "cat"), ("犬", "dog")]),
        (("日本語の文", "English"), PAIRS),
        (("Satz", "Phrase"), [("Es regnet.", "Il pleut.")] * 5),
    ],
)
def test_a_doubtful_header_is_asked_about_and_the_flag_decides(read, first, below):
    content = tabbed([first, *below])
    assert "line 1" in (question := str(refusal(read, content))) and "--no-header" in question
    assert read(content, header=True).rows == below
    assert read(content, header=False).rows == [first, *below]


def test_even_known_names_can_be_kept(read):
    assert read(tabbed([("問題", "answer"), *PAIRS]), header=False).rows == [("問題", "answer"), *PAIRS]


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ([(who, *pair) for who, pair in zip("甲乙甲丙", PAIRS, strict=True)], "2,3"),
        ([(ja, "よみです。", en) for ja, en in PAIRS], "1,3"),
        ([("猫", "ねこ", "cat"), ("犬", "いぬ", "dog")], "3,1"),
        ([("123", "321", "easy"), ("45", "54", "hard"), ("6", "6", "short")], "1,2"),
        ([("1", "one", "CC-BY"), ("2", "two", "CC-BY"), ("3", "three", "CC-BY")], "1,2"),
        ([(str(n), ja) for n, (ja, _) in NUMBERED], "1,2"),  # it may have lost its translations
    ],
)
def test_doubtful_columns_are_asked_about_and_the_flag_decides(read, rows, columns):
    assert refusal(read, tabbed(rows)).key == "which_columns"
    first, second = (int(number) - 1 for number in columns.split(","))
    assert read(tabbed(rows), columns=columns).rows == [(row[first], row[second]) for row in rows]


@pytest.mark.parametrize("columns", ["日本語,English", "日本語、 ENGLISH", "１，３"])
def test_columns_are_chosen_by_name_among_three_languages(read, columns):
    content = saved([("日本語", "中国語", "English"), *((ja, "你好。", en) for ja, en in PAIRS)])
    assert refusal(read, content, "p.csv").key == "which_columns"
    assert read(content, "p.csv", columns=columns).rows == PAIRS


@pytest.mark.parametrize("columns", ["", "1", "1,1", "0,1", "1,3", "1,2,3", "ja,fr"])
def test_columns_that_do_not_fit_are_refused(read, columns):
    assert refusal(read, tabbed([("ja", "en"), *PAIRS]), columns=columns).key == "bad_columns"


@pytest.mark.parametrize("names", [PAIR, ("text",)])
@pytest.mark.parametrize("name", ["p.jsonl", "p.csv", "p.txt"])
def test_json_is_not_a_table(tmp_path, name, names):
    (tmp_path / name).write_text('{"ja": "猫だ。", "en": "A cat."}\n' * 3, encoding="utf-8")
    assert "as a table" in str(refusal(read_examples, tmp_path / name, names))


def test_plain_text_may_be_a_column_of_a_table(tmp_path):
    path, english = tmp_path / "p.csv", [(en,) for _, en in PAIRS]
    path.write_text(saved([("sentence",), *english]), encoding="utf-8", newline="")
    assert read_examples(path, ("text",)).rows == english
    path.write_text(saved(PAIRS), encoding="utf-8", newline="")
    assert refusal(read_examples, path, ("text",)).key == "which_columns"
    assert read_examples(path, ("text",), Layout(columns="2")).rows == english


@pytest.mark.parametrize(
    ("joint", "parts"),
    [
        ("", ["雨だ。", "「行く。」と言った。", "本当！？", "「はい。」", "「円周率は３．１４だ。」"]),
        (" ", ["Mr. Ito paid 3.50, e.g. for tea.", '"Why?" he asked.', 'I said "No."', "J. Doe left!"]),
    ],
)
def test_a_paragraph_is_split_at_its_sentences_ends(joint, parts):
    assert sentences(joint.join(parts)) == parts


def test_a_header_places_the_columns_of_a_question(read):
    triple = "箱は3つある。", "箱はいくつ？", "3"
    assert read(tabbed([("質問", "答え", "本文"), (*triple[1:], triple[0])]), names=TRIPLE).rows == [triple]
    assert read(tabbed([(1, *triple), (2, *triple)]), names=TRIPLE).rows == [triple] * 2
    assert "an answer" in str(refusal(read, tabbed(PAIRS), names=TRIPLE))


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


awkward = st.text("ab猫 ,;\"'", max_size=8).map(lambda text: f"{text}x.".strip())


@given(st.lists(st.tuples(awkward, awkward), max_size=5), st.sampled_from(",;"))
def test_any_sentences_survive_a_spreadsheet(read, pairs, separator):
    rows = PAIRS + pairs
    assert read("\ufeff" + saved(rows, delimiter=separator), "p.csv").rows == rows
