"""A guess first, and a verdict on it afterwards."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from explorer.lesson.navigation.links import link
from explorer.lesson.scene.screen import Link
from explorer.locales import say
from explorer.model.description import Shape

Wording = Callable[[str], str]  # from a guess's name


class Guesses(NamedTuple):
    """Each is worded under `guess.<name>` in its question's part of the language files."""

    offered: tuple[str, ...]
    usual: str
    unless: Mapping[Shape, str] = {}  # what is usual instead, for some shapes

    def usual_for(self, shape: Shape) -> str:
        return self.unless.get(shape, self.usual)

    @property
    def skip(self) -> str:
        return link(guess=len(self.offered) + 1)


def options(lang: str, guesses: Guesses, worded: Wording) -> list[Link]:
    offered = [Link(worded(name), link(guess=n)) for n, name in enumerate(guesses.offered, 1)]
    return [*offered, Link(say(lang, "ui.no_guess"), guesses.skip)]


def verdict(
    lang: str, guesses: Guesses, chosen: int, outcome: str | None, usual: str, worded: Wording
) -> str:
    """Return the line on the student's guess. It has a tick only if this very run bears the guess out."""
    guessed = dict(enumerate(guesses.offered, 1)).get(chosen)
    if outcome != usual:
        key = "unusual"
    else:
        key = "right" if guessed == outcome else "wrong" if guessed else "plain"
    return say(lang, f"verdict.{key}", usual=worded(usual))
