import re
from string import Formatter

from explorer.locales import phrases
from tests.conftest import ROOT


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_both_languages_have_the_same_keys_and_placeholders():
    english, japanese = (
        {key: placeholders(text) for key, text in phrases(lang).items()} for lang in ("en", "ja")
    )
    assert english == japanese


def test_no_sentence_is_left_in_english():
    assert [key for key, text in phrases("ja").items() if text.isascii() and len(text.split()) > 3] == []


def test_every_problem_has_a_message():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "explorer").rglob("*.py"))
    raised = set(re.findall(r'Problem\(\s*"(\w+)"[,)]', source))
    assert len(raised) > 30 and {f"problem.{key}" for key in raised} <= phrases("en").keys()
