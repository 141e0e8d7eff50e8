"""Where each source token came from, so that a question, its passage and the model's prompt stay apart."""

import re
from collections.abc import Sequence
from itertools import groupby
from string import Formatter
from typing import Literal

from explorer.checkpoints import Checkpoint
from explorer.figures.drawing import Chip
from explorer.figures.sentences import Line
from explorer.figures.style import ASKED, ENCODER, GREY
from explorer.locales import say
from explorer.running.runs import Run
from explorer.tasks import QUESTION

Origin = Literal["text", "question", "passage", "prompt"]
COLOURS: dict[Origin, str] = {"text": ENCODER, "passage": ENCODER, "question": ASKED, "prompt": GREY}
FIELDS: tuple[Origin, ...] = ("question", "passage")


def cut(checkpoint: Checkpoint, text: str) -> re.Match[str] | None:
    """The input cut into the groups `question` and `passage`, if it is the model's question prompt."""
    if QUESTION.name not in checkpoint.tasks:
        return None
    pattern = ""
    for words, field, _, _ in Formatter().parse(checkpoint.tasks[QUESTION.name]):
        group = f"(?P={field})" if f"(?P<{field}>" in pattern else f"(?P<{field}>.+?)"
        pattern += re.escape(words) + (group if field else "")
    return re.fullmatch(pattern, text, re.DOTALL)


def asked(run: Run) -> re.Match[str] | None:
    return cut(run.checkpoint, run.source_text)


def origins(run: Run) -> list[Origin]:
    match = asked(run)
    return within(run.checkpoint, match) if match else ["text"] * len(run.source_tokens)


def within(checkpoint: Checkpoint, match: re.Match[str]) -> list[Origin]:
    tokenizer = checkpoint.source
    found: list[Origin] = []
    for token in tokenizer.tokens(match.string):
        inside = (
            name for name in FIELDS if match.start(name) <= max(token.start, token.end - 1) < match.end(name)
        )
        found.append(next(inside, "prompt"))
    added: list[Origin] = ["prompt"]
    return [*added * len(tokenizer.opening), *found, *added * len(tokenizer.closing)]


def colours(run: Run) -> list[str]:
    return [COLOURS[origin] for origin in origins(run)]


def apart(run: Run, lang: str, caption: str, chips: Sequence[Chip]) -> list[Line]:
    """The source's chips as one captioned line, or as one for the question and one for the passage."""
    if not asked(run):
        return [Line(caption, chips)]
    found = origins(run)
    typed = [origin for origin in found if origin != "prompt"] or ["passage"]
    # A prompt's words introduce what follows them.
    homes = [next((one for one in found[n:] if one != "prompt"), typed[-1]) for n in range(len(found))]
    return [
        Line(say(lang, f"label.{home}_line"), [chips[n] for n in positions])
        for home, positions in groupby(range(len(chips)), homes.__getitem__)
    ]
