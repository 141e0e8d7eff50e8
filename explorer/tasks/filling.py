"""Filling blanks, as BERT does."""

import re

from explorer.checkpoints.families.bert import BLANK
from explorer.model.description import Shape
from explorer.tasks.task import Field, Task

SHORT_BLANK = "＿"
# A line of any length, unless it joins two words as in file_name; or [MASK], in either width and case.
TYPED_BLANK = re.compile(
    r"(?<![＿_])"  # a line is tried from its start only, or a long one would take quadratic time
    r"(?:_*＿[＿_]*|(?<![A-Za-z0-9])_+|_+(?![A-Za-z0-9_]))"
    r"|[\[［][mｍ][aａ][sｓ][kｋ][\]］]",
    re.IGNORECASE,
)


def with_masks(text: str) -> str:
    return TYPED_BLANK.sub(BLANK, text)


def with_lines(text: str) -> str:
    """Return the text with ＿ for each [MASK], as a student types it, unless two lines would touch."""
    return re.sub(rf"(?<![\]_]){re.escape(BLANK)}(?!_)", SHORT_BLANK, text)


FILL = Task(
    name="fill",
    fields=(Field("text", "text"),),
    default_model="bundled-bert",
    longest_output=lambda tokens: tokens,
    shape=Shape.ENCODER_ONLY,
    cleaned=with_masks,
    worded_as=("fill",),
)
