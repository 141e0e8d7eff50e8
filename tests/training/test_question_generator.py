"""The generated reading questions can be answered from their passages."""

import random
import re
from itertools import islice

import pytest

from benchmarks import DATA, passages, reading
from explorer.tasks.question import NO_ANSWER
from supplement.questions.__main__ import triples
from supplement.questions.asking import ask_about, slot_to_ask
from supplement.questions.examples import Example
from supplement.questions.excerpts import in_paragraphs
from supplement.questions.fillers import KINDS, plain_filler
from supplement.questions.frames import Frame, kind_of, spell_out, written_frames
from supplement.questions.harvest import harvest
from supplement.questions.predicates import read_predicate
from supplement.questions.prose import FILES, read_prose, varied
from supplement.questions.quoting import quotation
from supplement.questions.renaming import Renamer
from supplement.questions.stories import Fact, Storyteller

CORPUS = [
    ("トムは京都で古い地図を買いました。", "Tom bought an old map in Kyoto."),
    ("姉は庭で犬を洗った。", "My sister washed the dog in the garden."),
    ("先生は黒板に名前を書く。", "The teacher writes names on the board."),
    ("弟は海で泳いだ。", "My brother swam in the sea."),
]
BAKERY = Example(
    "パン屋は京都にある。店長はトムだ。定休日は月曜日だ。値段は250円だ。", "パン屋の店長は？", "トム"
)


@pytest.fixture(scope="module")
def made():
    return list(islice(triples(CORPUS, [], [], 0), 2000))


def test_every_answer_is_in_the_passage_and_not_in_the_question(made):
    for passage, question, answer in made:
        assert answer and (answer in passage or answer == NO_ANSWER) and answer not in question
        assert not re.search(r"[{}()|\t\n]", passage + question)


def test_the_same_seed_gives_the_same_questions(made):
    assert (
        list(islice(triples(CORPUS, [], [], 0), 50))
        == made[:50]
        != list(islice(triples(CORPUS, [], [], 1), 50))
    )


@pytest.mark.parametrize("form", ["誰", "どこ", "いつ", "何を", "何人", "いくら", "なぜ", "のは", "は？"])
def test_each_sort_of_question_is_made(made, form):
    assert any(form in question for _, question, _ in made)


def test_every_written_frame_has_known_slots_and_conjugates():
    rng = random.Random(0)
    for frame in written_frames():
        assert set(map(kind_of, frame.slots())) <= set(KINDS)
        for wording in frame.wordings * 10:
            assert spell_out(wording, rng)[0]


def test_a_corpus_sentence_becomes_a_frame():
    [frame], lexicon = harvest(CORPUS[:1], random.Random(0))
    assert frame.wordings == ("{name0}は {city1}で {goods2}を 買いました",)
    assert [filler.text for filler in frame.found.values()] == ["トム", "京都", "古い地図"]
    assert (lexicon.names, lexicon.places) == (["トム"], ["京都"])


def test_a_question_tells_twin_facts_apart():
    frame, verb = Frame(("{name}は {food}を 食べる",)), read_predicate("食べる")
    meals = {"トム": "パン", "ユキ": "そば"}
    facts = [
        Fact(
            frame,
            ["{name}は", "{food}を"],
            verb,
            {"name": plain_filler(n, "name"), "food": plain_filler(f, "food")},
        )
        for n, f in meals.items()
    ]
    partner = meals | {food: name for name, food in meals.items()}
    rng = random.Random(0)
    asked = [ask_about(fact, slot_to_ask(fact, facts, rng), facts, rng) for fact in facts * 100]
    asked = list(filter(None, asked))
    assert len(asked) > 100 and all(partner[answer[:2]] in question for question, answer in asked)


@pytest.mark.parametrize(
    "forms",
    [
        "行った 行きました 行って",
        "泳ぐ 泳ぎます 泳いで",
        "食べない 食べません 食べなくて",
        "勉強した 勉強しました 勉強して",
        "よかった よかったです よくて",
        "静かだ 静かです 静かで",
    ],
)
def test_conjugation(forms):
    plain, polite, _ = forms.split()
    for predicate in (read_predicate(plain), read_predicate(polite)):
        assert [predicate.plain(), predicate.polite(), predicate.te_form()] == forms.split()


def test_the_benchmark_changes_a_fact_in_passage_and_answer_alike():
    item = reading.Item("トムさんがパンを買った。", "誰が買った？", ["トムさん", "トム"])
    changed = reading.changes([item, reading.Item("母が来た。", "誰が来た？", ["母"])])[
        "another question's fact"
    ][0]
    assert changed == ("母さんがパンを買った。", "誰が買った？", ["母さん", "母"])
    assert reading.is_right("「母」。", changed) and not reading.is_right("トム", changed)


def test_a_contrast_keeps_the_topic_and_changes_the_verb():
    teller = Storyteller(written_frames(), *harvest(CORPUS, random.Random(0)))
    fact = teller.fact(Frame(("{name}は {food}を 食べる",)))
    contrasts = list(filter(None, (teller.contrast(fact) for _ in range(20))))
    assert len(contrasts) > 10
    assert all(c.fillers["name"] == fact.fillers["name"] and "食" not in c.predicate.base for c in contrasts)


def test_passages_are_short_and_long_and_some_hold_no_answer(made):
    lengths = sorted(len(example.passage) for example in made)
    assert lengths[200] < 40 and lengths[-100] > 200
    assert 0.08 < sum(example.answer == NO_ANSWER for example in made) / len(made) < 0.25


def test_the_written_prose_holds_its_answers_and_no_passage_of_a_benchmark():
    prose = read_prose(FILES)
    assert all(answer in passage or answer == NO_ANSWER for passage, _, answer in prose)
    scored = {one.item.passage for path in DATA.glob("passages-*") for one in passages.read_passages(path)}
    scored |= {item.passage for path in DATA.glob("reading-*") for item in reading.read_items(path)}
    assert len(scored) > 200 and scored.isdisjoint(example.passage for example in prose)


def test_cut_prose_keeps_what_the_question_names_and_says_when_the_answer_is_gone():
    made = set(islice(varied([BAKERY], random.Random(0)), 300))
    assert all(
        "パン屋" in passage and ("トム" in passage) == (answer == "トム") for passage, _, answer in made
    )
    assert {example.answer for example in made} == {"トム", NO_ANSWER}
    assert Example("パン屋は京都にある。店長はトムだ。", *BAKERY[1:]) in made


def test_a_word_is_renamed_alike_in_passage_question_and_answer():
    renamer = Renamer([text for text, _ in CORPUS], harvest(CORPUS, random.Random(0))[1])
    example = Example("トムは京都に25年住んだ。", "トムは京都に何年住んだ？", "25年")
    made = {renamer.renamed(example) for _ in range(50)}
    assert len(made) > 25
    assert all(passage[:-1] == question[:-1].replace("何年", answer) for passage, question, answer in made)


def test_an_excerpt_stands_anywhere_among_its_neighbours():
    rows = [
        Example(f"第{n}号の長さは{100 + n}メートルだ。", f"第{n}号の長さは？", f"{100 + n}メートル")
        for n in range(40)
    ]
    made = [one for one in islice(in_paragraphs(rows, random.Random(0)), 400) if one.answer != NO_ANSWER]
    assert all(passage.count(answer) == 1 for passage, _, answer in made)
    assert {passage[: passage.index(answer)].count("。") for passage, _, answer in made} >= set(range(10))


def test_a_quotation_is_the_sentence_or_its_rest_that_the_cue_points_to():
    made = {quotation(BAKERY, random.Random(seed)) for seed in range(100)} - {BAKERY}
    assert {question[-3:] for _, question, _ in made} == {"文は？", "きは？"}
    for passage, question, answer in made:
        cue = question[1:].partition("」")[0]
        assert (
            f"{cue}{answer}。" in passage
            if "続き" in question
            else cue in answer and f"{answer}。" in passage
        )
