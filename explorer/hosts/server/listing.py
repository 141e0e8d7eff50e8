"""The hub models that every server offers, each one download away."""

from typing import NamedTuple

from explorer.tasks import CHAT, CONTINUE, FILL, QUESTION


class Listed(NamedTuple):
    tasks: tuple[str, ...]
    download_bytes: int  # so that stating it needs no network


LISTED = {
    QUESTION.default_model: Listed((QUESTION.name,), 244_000_000),
    "openai-community/gpt2": Listed((CONTINUE.name,), 551_000_000),
    CHAT.default_model: Listed((CONTINUE.name, CHAT.name), 272_000_000),
    "google-bert/bert-base-multilingual-cased": Listed((FILL.name,), 717_000_000),
}
