"""Toy tasks, which a very small model can learn in seconds. A rule gives the right answer to each."""

import datetime
import random
import re
import string
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from explorer.tasks.task import Field, Task
from explorer.tokenization import Tokenizer

MONTH_NAMES = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
MONTHS = tuple(name[:3] for name in MONTH_NAMES)
# With one length only, reversing is as easy as peeking, so a model without the mask may not peek.
FEWEST_DIGITS, MOST_DIGITS = 4, 7
DATES = range(datetime.date(1000, 1, 1).toordinal(), datetime.date(3000, 1, 1).toordinal())


@dataclass(frozen=True, kw_only=True)
class Toy(Task):
    fields: tuple[Field, ...] = (Field("text", "text"),)
    default_model: str = ""
    longest_output: Callable[[int], int] = lambda _: 12
    worded_as: tuple[str, ...] = ("toy",)

    symbols: tuple[str, ...]  # one token each
    draw: Callable[[random.Random], str]  # an input
    solve: Callable[[str], str | None]  # its answer, given it without spaces; None for any other text
    unseen: int = 200  # inputs that are kept out of training, to measure it
    longest: int = 16  # tokens

    def answer(self, tokenizer: Tokenizer, text: str) -> str | None:
        """Return the right output; or None, if the model never learned from such a text."""
        return self.solve(tokenizer.normalized(text))


def _digits(rng: random.Random) -> str:
    return "".join(rng.choices(string.digits, k=rng.randint(FEWEST_DIGITS, MOST_DIGITS)))


def _are_digits(text: str) -> bool:
    return re.fullmatch(f"[0-9]{{{FEWEST_DIGITS},{MOST_DIGITS}}}", text) is not None


def _date(rng: random.Random) -> str:
    date = datetime.date.fromordinal(rng.choice(DATES))
    return f"{date.day:{rng.choice(['', '02'])}} {MONTHS[date.month - 1]} {date.year}"


def _year_first(text: str) -> str | None:
    if found := re.fullmatch("([0-9]{1,2})([A-Za-z]+)([12][0-9]{3})", text):
        with suppress(ValueError):  # no such month, or no such day
            return datetime.date(int(found[3]), MONTHS.index(found[2]) + 1, int(found[1])).isoformat()
    return None


REVERSE = Toy(
    name="reverse",
    symbols=tuple(string.digits),
    draw=_digits,
    solve=lambda text: text[::-1] if _are_digits(text) else None,
)
SORT = Toy(
    name="sort",
    symbols=tuple(string.digits),
    draw=_digits,
    solve=lambda text: "".join(sorted(text)) if _are_digits(text) else None,
)
REWRITE_DATES = Toy(name="dates", symbols=(*string.digits, "-", *MONTHS), draw=_date, solve=_year_first)
LETTERS = Toy(
    name="letters",
    default_model="bundled-tiny",
    longest_output=lambda _: 6,
    symbols=tuple("ABC"),
    draw=lambda rng: "".join(rng.choices("ABC", k=4)),
    solve=lambda text: text[::-1] if re.fullmatch("[ABC]{4}", text) else None,
    unseen=16,
    longest=6,
)

IN_THE_LAB = {toy.name: toy for toy in (REVERSE, SORT, REWRITE_DATES)}
TOYS = IN_THE_LAB | {LETTERS.name: LETTERS}
