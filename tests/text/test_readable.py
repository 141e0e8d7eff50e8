"""A question model is not asked in a language that it would answer with nonsense."""

import re
import shutil

import pytest

import explorer
from explorer.checkpoints import bundled_folders
from explorer.figures.base.style import Display
from explorer.hosts.cli import main
from explorer.inference.engine import Engine
from explorer.lesson.navigation.view import View
from explorer.page import content
from explorer.tasks import QUESTION
from tests.conftest import refusal

ENGLISH = {"text": "Mr. Yamada teaches math.", "question": "Who teaches math?"}
JAPANESE = {"text": "山田先生は数学を教えています。", "question": "誰が数学を教えていますか？"}


@pytest.mark.parametrize(
    ("model", "asked", "key", "other"),
    [
        ("bundled-questions", ENGLISH, "only_japanese", QUESTION.default_model),
        (
            "bundled-questions",
            {"text": "Ken saw a 神社 in Kyoto.", "question": "1990?"},
            "only_japanese",
            QUESTION.default_model,
        ),
        ("bundled-questions", ENGLISH | {"question": "誰？"}, "mixed_languages", None),
        ("bundled-questions", JAPANESE | {"question": "Who?"}, "mixed_languages", None),
        ("t5", JAPANESE, "no_japanese", "bundled-questions"),
        ("t5", ENGLISH | {"question": "誰ですか？"}, "cannot_read", None),
    ],
)
def test_the_page_and_python_refuse_alike_and_name_the_model_that_would_do(show, model, asked, key, other):
    page = show(model=model, **asked)
    assert (page.problem.key, page.problem.values.get("other_model")) == (key, other)
    presses = re.findall(r'data-id="other-model" data-go="(.*?)"', content.regions(page)["drawing"])
    assert [page.view.following(press) for press in presses] == [page.view.changed(model=other)] * bool(other)
    assert refusal(explorer.run, page.entry.checkpoint, asked["text"], question=asked["question"]).key == key


@pytest.mark.parametrize("model", ["bundled-questions", bundled_folders()["bundled-questions"]])
def test_a_command_refuses_by_name(model, tmp_path):
    line = ["trace", ENGLISH["text"], "--question", ENGLISH["question"], "--model", str(model)]
    with pytest.raises(SystemExit, match=f"questions answers only in Japanese.*{QUESTION.default_model}"):
        main([*line, "--out", str(tmp_path / "t.npz")])


def test_latin_names_in_japanese_pass():
    text, question = "TomはApple Watch Ultraを東京で買いました。", "Apple Watch Ultraは？"
    assert explorer.run(explorer.load("bundled-questions"), text, question=question, max_tokens=1).output_ids


def test_a_user_s_own_model_with_the_same_vocabulary_may_know_english(tmp_path):
    own = explorer.load(shutil.copytree(bundled_folders()["bundled-questions"], tmp_path / "questions"))
    assert explorer.run(own, ENGLISH["text"], question=ENGLISH["question"], max_tokens=1).output_ids


def test_a_host_without_the_english_model_does_not_offer_it():
    view = View.of(model="bundled-questions", text="John lives in Paris.", question="Where does John live?")
    page = content.compose(Engine(), view, "en", Display())
    assert page.problem.key == "only_japanese_here" and "t5" not in content.regions(page)["drawing"]
