"""Refusing a passage or a question in a language that the model would answer with nonsense."""

from collections import Counter

from explorer.checkpoints import Checkpoint
from explorer.checkpoints.bundled import is_bundled_folder
from explorer.errors import Problem
from explorer.tasks.question import QUESTION
from explorer.tasks.scripts import is_japanese
from explorer.tasks.task import Typed

LONGEST_TEXT = 20_000  # characters; anything longer is refused before it is even tokenised

SAMPLE_LETTERS = 8


def check_readable(checkpoint: Checkpoint, typed: Typed) -> None:
    """Refuse texts that the model cannot read, naming any `other_model` that can. A quoted word passes."""
    if QUESTION.name not in checkpoint.tasks or max(map(len, typed)) > LONGEST_TEXT:  # refused for its length
        return
    worded = [text for text in typed if any(map(str.isalpha, text))]
    # Its vocabulary is the translator's and holds English, so the tokens do not show what it was taught.
    if is_bundled_folder(checkpoint.folder, QUESTION.japanese_model) and not _is_asked_in_japanese(typed):
        if any(map(is_japanese, worded)):
            raise Problem("mixed_languages", name=checkpoint.name)
        raise Problem("only_japanese", name=checkpoint.name, other_model=QUESTION.default_model)
    for text in worded:
        if letters := _mostly_lost(checkpoint, text):
            if all(map(is_japanese, worded)):
                raise Problem("no_japanese", name=checkpoint.name, other_model=QUESTION.japanese_model)
            raise Problem("cannot_read", letters=letters[:SAMPLE_LETTERS])


def _is_asked_in_japanese(typed: Typed) -> bool:
    """Return whether both are Japanese. A question may be mostly a Latin name: “Apple Watch Ultraは？”."""
    passage, question = ("".join(c if c.isalpha() else " " for c in text).strip() for text in typed)
    return (not passage or is_japanese(passage)) and (not question or any(map(is_japanese, set(question))))


def _mostly_lost(checkpoint: Checkpoint, text: str) -> str:
    """Return the letters that become the unknown token, if they are most of the text's."""
    tokenizer = checkpoint.source
    foreign = Counter(tokenizer.foreign_letters(text))
    lost = [letter for letter in foreign if tokenizer.unknown_id in tokenizer.encode(letter)]
    return "".join(lost) if 2 * sum(foreign[letter] for letter in lost) > sum(map(str.isalpha, text)) else ""
