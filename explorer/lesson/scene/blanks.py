"""A text with blanks, as tokens. A click hides a token, or fills a blank: with what it hid, or the guess."""

from collections.abc import Sequence
from typing import NamedTuple

from explorer.checkpoints.families.bert import BLANK
from explorer.inference.filling import Filling, filled
from explorer.inference.spacing import is_white_space
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.view import View
from explorer.tasks.filling import with_lines

LONGEST_HIDDEN = 40  # characters


class Piece(NamedTuple):
    text: str
    link: str
    step: int | None  # for a blank
    hidden: str = ""  # what a click put this blank in place of


def hidden_words(run: Filling, view: View) -> list[str]:
    """Return the word that each blank hides, which is empty if the blank was typed."""
    return [word[:LONGEST_HIDDEN] for word in [*view.hidden.split("\n"), *[""] * run.steps][: run.steps]]


def pieces(run: Filling, view: View) -> list[Piece]:
    """Return the text as pieces to click. Tokens that share a character make one piece."""
    text, tokenizer, hidden = run.source_text, run.checkpoint.source, hidden_words(run, view)
    found: list[Piece] = []
    done, step = 0, 0
    for token in tokenizer.tokens(text):
        if token.id == tokenizer.blank_id:
            kept = [one if n == step else token.id for n, one in enumerate(run.output_ids)]
            restored = text[:done] + text[done:].replace(BLANK, hidden[step], 1)
            go = _to(
                restored if hidden[step] else filled(tokenizer, text, kept),
                hidden[:step] + hidden[step + 1 :],
            )
            is_space = is_white_space(tokenizer, run.output_ids[step])
            found.append(Piece("\u00a0" if is_space else run.output_tokens[step], go, step, hidden[step]))
            step += 1
        elif word := text[done : token.end].strip():
            start = text.index(word, done)
            go = _to(text[:start] + BLANK + text[start + len(word) :], [*hidden[:step], word, *hidden[step:]])
            found.append(Piece(word, go, None))
        done = token.end
    return found


def _to(text: str, hidden: Sequence[str]) -> str:
    return link(text=with_lines(text), hidden="\n".join(hidden).rstrip() or None)
