"""A chat model's template: the text that its makers put around each message."""

import dataclasses
from datetime import date
from functools import lru_cache
from pathlib import Path

from explorer.checkpoints.checkpoint import Checkpoint
from explorer.checkpoints.files import one_line, reading
from explorer.checkpoints.vocabularies import FAST_FILE, read_settings
from explorer.errors import Problem
from explorer.tokenization.chat import ChatTokenizer
from explorer.tokenization.fast import FastTokenizer

TEMPLATE_FILE = "chat_template.jinja"
MESSAGE = "\U0010fffd"  # stands where the message will; no template holds it


def read_template(folder: Path) -> str | None:
    if not (folder / FAST_FILE).exists():
        return None
    if (path := folder / TEMPLATE_FILE).exists():
        with reading(path):
            return path.read_text(encoding="utf-8")
    template = read_settings(folder).get("chat_template")
    return template if isinstance(template, str) else None


@lru_cache(maxsize=4)
def chatting(checkpoint: Checkpoint) -> Checkpoint:
    """The same model, which now gets each text as a user's message, and continues with the reply."""
    if not isinstance(checkpoint.source, FastTokenizer) or "chat" not in checkpoint.tasks:
        raise Problem("cannot_chat", name=checkpoint.name)
    try:
        before, after = _rendered(checkpoint.folder).split(MESSAGE)
    except Exception as error:  # a template is a program, which can fail in any way
        raise Problem("bad_chat_template", name=checkpoint.name, detail=one_line(error)) from error
    return dataclasses.replace(checkpoint, source=ChatTokenizer(checkpoint.source, before, after))


def _rendered(folder: Path) -> str:
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    special = {
        name: token["content"] if isinstance(token, dict) else token
        for name, token in read_settings(folder).items()
        if name.endswith("_token") and token
    }
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    return sandbox.from_string(read_template(folder) or "").render(
        messages=[{"role": "user", "content": MESSAGE}],
        add_generation_prompt=True,
        strftime_now=date.today().strftime,
        **special,
    )
