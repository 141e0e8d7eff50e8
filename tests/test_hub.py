import json

import pytest

from explorer.checkpoints import hub as hub_client
from explorer.errors import Problem
from explorer.tasks import question as questions
from explorer.ui.shelf import DEFAULT_MODEL_BYTES
from tests.conftest import command, from_hub, unavailable
from tests.fake_hub import fake_hub


def one_line(result):
    """The message of a command that failed properly."""
    assert result.returncode != 0 and b"Traceback" not in result.stderr
    return result.stderr.decode().splitlines()[-1]


def test_fetch_survives_an_interruption_and_then_works_offline(tiny_folder, tmp_path):
    other = tmp_path / "gpt"
    other.mkdir()
    (other / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with fake_hub(
        {"class/tiny": tiny_folder("t5-sharded-half"), "class/gpt": other}, tmp_path / "cache"
    ) as hub:
        assert "Check the spelling" in one_line(command("fetch", "class/typo", **hub.environment))
        assert "Marian, T5 and Flan-T5" in one_line(command("fetch", "class/gpt", **hub.environment))
        hub.breaking = True
        assert "interrupted" in one_line(command("fetch", "class/tiny", **hub.environment))
        hub.breaking = False
        fetched = command("fetch", "class/tiny", **hub.environment)
        assert fetched.returncode == 0 and b" MB)" in fetched.stderr

    assert command("generate", "--model", "class/tiny", stdin=b"a cat.\n", **hub.environment).returncode == 0
    assert "cannot be reached" in one_line(command("fetch", "class/more", **hub.environment))


def test_the_stated_size_of_the_default_model_is_right():
    from_hub(questions.DEFAULT_MODEL)
    try:
        size = sum(hub_client.plan(questions.DEFAULT_MODEL).values())
    except Problem as problem:
        unavailable(f"needs the Hugging Face hub: {problem}")
    assert size == pytest.approx(DEFAULT_MODEL_BYTES, abs=1e6)
