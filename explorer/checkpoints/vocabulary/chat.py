"""A chat model's template: the text that its makers put around each message."""

import dataclasses
import re
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from explorer.checkpoints.checkpoint import Checkpoint
from explorer.checkpoints.files import one_line, reading
from explorer.checkpoints.vocabulary.building import settings_of
from explorer.checkpoints.vocabulary.tokenizer_settings import named_tokens, read_settings
from explorer.errors import Problem
from explorer.tokenization.chat import ChatTokenizer
from explorer.tokenization.fast import UNTYPABLE, FastTokenizer

TEMPLATE_FILE = "chat_template.jinja"
SAMPLE_MESSAGE = ' Say "Hi" <b>&\r\n\n  猫.\n'  # a template that edits messages would change this one
TRAINING_TAG = re.compile(r"(?<={%)([-+]?\s*)(end)?generation(?=\s*[-+]?%})")  # marks what the model wrote


def read_template(folder: Path) -> str | None:
    if (path := folder / TEMPLATE_FILE).exists():
        with reading(path):
            return path.read_text(encoding="utf-8")
    template = read_settings(folder).get("chat_template")
    if isinstance(template, list):
        template = {one["name"]: one["template"] for one in template}
    template = template.get("default") if isinstance(template, dict) else template
    return template if isinstance(template, str) else None


@lru_cache(maxsize=4)
def chatting(checkpoint: Checkpoint) -> Checkpoint:
    """Return the same model with a tokenizer that wraps each text in the template of a user's message."""
    if not isinstance(checkpoint.source, FastTokenizer) or "chat" not in checkpoint.tasks:
        raise Problem("cannot_chat", name=checkpoint.name)
    template, special = read_template(checkpoint.folder), named_tokens(settings_of(checkpoint.folder))
    try:
        frame = _frame(template or "", special)
    except ImportError:
        raise
    except Exception as error:  # a template is a program, which can fail in any way
        raise Problem("bad_chat_template", name=checkpoint.name, detail=one_line(error)) from error
    return dataclasses.replace(checkpoint, source=ChatTokenizer(checkpoint.source, *frame))


def _frame(template: str, special: dict[str, str]) -> tuple[str, str, bool]:
    """Return the text before a message and after it, and whether the message is trimmed."""
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    program = sandbox.from_string(TRAINING_TAG.sub(r"\1\2with", template))  # `with` changes nothing
    given: dict[str, object] = {"add_generation_prompt": True, "tools": None, "documents": None, **special}
    given["strftime_now"] = datetime.now().strftime

    def rendered(message: str) -> str:
        return program.render(given, messages=[{"role": "user", "content": message}])

    before, after = rendered(UNTYPABLE).split(UNTYPABLE)
    for trims, message in ((False, SAMPLE_MESSAGE), (True, SAMPLE_MESSAGE.strip())):
        if rendered(SAMPLE_MESSAGE) == before + message + after:
            return before, after, trims
    raise ValueError("it rewrites the message")
