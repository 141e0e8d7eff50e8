import re
import tomllib
from collections import Counter
from string import Formatter

import pytest

from explorer import locales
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


@pytest.mark.parametrize("lang", locales.LANGUAGES)
def test_no_two_files_have_the_same_key(lang):
    tables = (tomllib.loads(path.read_text("utf-8")) for path in (ROOT / "explorer/locales" / lang).iterdir())
    keys = Counter(key for table in tables for key, _ in locales._flatten(table, ""))
    assert [key for key, count in keys.items() if count > 1] == []
