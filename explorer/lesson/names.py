"""What the switches are called on screen."""

from explorer.locales import say
from explorer.model import Head, Part


def layer_name(lang: str, head: Head) -> str:
    return say(lang, f"label.heads_{head.kind}", n=head.layer + 1)


def part_name(lang: str, part: Part | Head) -> str:
    if isinstance(part, Head):
        return f"{layer_name(lang, part)} · {say(lang, 'label.head_n', n=part.number + 1)}"
    return say(lang, f"switch.{part}")
