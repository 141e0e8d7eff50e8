"""A text with blanks, as tokens. A click hides a token, or writes the model's guess into a blank."""

from typing import NamedTuple

from explorer.checkpoints.families.bert import BLANK
from explorer.lesson.links import link
from explorer.running.filling import Filling, filled
from explorer.tasks.filling import with_lines


class Piece(NamedTuple):
    text: str
    link: str
    step: int | None  # for a blank


def pieces(run: Filling) -> list[Piece]:
    """Tokens that share a character make one piece."""
    text, tokenizer = run.source_text, run.checkpoint.source
    found: list[Piece] = []
    done, steps = 0, iter(range(run.steps))
    for token in tokenizer.tokens(text):
        if token.id == tokenizer.blank_id:
            step = next(steps)
            kept = [one if n == step else token.id for n, one in enumerate(run.output_ids)]
            found.append(Piece(run.output_tokens[step], _to(filled(tokenizer, text, kept)), step))
        elif word := text[done : token.end].strip():
            start = text.index(word, done)
            found.append(Piece(word, _to(text[:start] + BLANK + text[start + len(word) :]), None))
        done = token.end
    return found


def _to(text: str) -> str:
    return link(text=with_lines(text))
