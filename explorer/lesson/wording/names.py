"""What the switches are called on screen."""

from collections.abc import Sequence

from explorer.locales import say, worded
from explorer.model import Head, Part


def layer_name(lang: str, head: Head, groups: Sequence[str] = ()) -> str:
    return say(lang, worded(lang, f"label.heads_{head.kind}", groups), n=head.layer + 1)


def part_name(lang: str, part: Part | Head, groups: Sequence[str] = ()) -> str:
    if isinstance(part, Head):
        return f"{layer_name(lang, part, groups)} · {say(lang, 'label.head_n', n=part.number + 1)}"
    return say(lang, f"switch.{part}")
