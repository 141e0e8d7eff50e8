"""Two tokens each make a query, a key and a value. The first one's query meets the second one's key."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from explorer.arrays import Vector
from explorer.figures.base.drawing import Chip, Drawing, Words
from explorer.figures.base.style import GREY, INK, KEY, QUERY, VALUE, Display, number, tint

COLOURS = {"Q": QUERY, "K": KEY, "V": VALUE}
CELLS = 8  # the first numbers of each vector


class Made(NamedTuple):
    """A query, a key or a value."""

    vector: Vector
    links: Sequence[str] = ()  # one for each number
    marked: int | None = None


class Maker(NamedTuple):
    """A token, and what it makes."""

    token: Chip
    caption: str
    made: Mapping[str, Made]  # by letter


def query_meets_key(display: Display, asking: Maker, answering: Maker | None, words: Words) -> Drawing:
    """The asking token is at the top, and the answering one at the bottom. What takes no part is pale."""
    narrow = display.narrow
    drawing = Drawing(370 if narrow else 860)
    small, large, tall = (13, 20, 30) if narrow else (18, 26, 40)
    pitch = drawing.width / 3
    middles = {letter: pitch * (n + 0.5) for n, letter in enumerate(COLOURS)}
    width, chip_height = pitch - (14 if narrow else 50), large * 1.7
    upper = chip_height + 40 + 3.2 * small  # the top of the first row of strips
    lower = upper + tall + (96 if narrow else 116)

    def token(maker: Maker, y: float, fork: float, tips: float) -> None:
        middle = sum(middles[letter] for letter in maker.made) / len(maker.made)
        half = min(maker.token.width(large), pitch) / 2
        drawing.chip(middle - half, y, maker.token, large, 2 * half)
        if middle > pitch:
            drawing.text(
                middle - half - 10, y + chip_height / 2, maker.caption, small, maker.token.colour, "end"
            )
        else:
            drawing.text(
                middle + half + 10, y + chip_height / 2, maker.caption, small, maker.token.colour, "start"
            )
        start = y + chip_height if fork > y else y
        for letter in maker.made:
            x = middles[letter]
            drawing.arrow((middle, start), (middle, fork), (x, fork), (x, tips), thickness=2)
            drawing.text(x + 10, (fork + tips) / 2, "× W", small, COLOURS[letter], "start")
            drawing.text(
                x + 10 + 2.2 * small,
                (fork + tips) / 2 + 4,
                letter,
                max(small - 3, 10),
                COLOURS[letter],
                "start",
            )

    def strips(maker: Maker, y: float, lit: str) -> None:
        for letter, made in maker.made.items():
            with drawing.group(opacity=1 if letter in lit or made.marked is not None else 0.35):
                _strip(drawing, middles[letter] - width / 2, y, width, tall, made, COLOURS[letter])

    token(asking, 2, chip_height + 12, chip_height + 40)
    for letter, x in middles.items():
        y = upper - 2.3 * small if letter in asking.made else lower - 2.3 * small
        drawing.text(x, y, words[letter], small + 2, COLOURS[letter], bold=True)
        drawing.text(x, y + 1.35 * small, words[f"{letter}_means"], small, COLOURS[letter])
    strips(asking, upper, "Q" if answering else "QKV")
    drawing.height = upper + tall + 4
    if answering:
        strips(answering, lower, "KV")
        token(answering, lower + tall + 42, lower + tall + 32, lower + tall + 4)
        is_named = "K" not in asking.made  # its names then stand above the lower strips
        middle, foot = upper + tall + (26 if is_named else 44), lower - 3 - 3.1 * small * is_named
        drawing.arrow(
            (middles["Q"], upper + tall + 2),
            (middles["Q"], middle),
            (middles["K"], middle),
            (middles["K"], foot),
            colour=QUERY,
            thickness=4,
        )
        drawing.text(middles["Q"], middle + 1.1 * small, words["compared"], small, INK, bold=True)
        drawing.text(middles["Q"], middle + 2.5 * small, words["weight"], small, INK, bold=True)
        head = middle - (26 if is_named else -8)
        drawing.arrow((middles["V"], foot), (middles["V"], head), colour=VALUE, thickness=4)
        drawing.text(
            drawing.width - 3 if narrow else middles["V"],
            head - small,
            words["passed"],
            small,
            INK,
            "end" if narrow else "middle",
            bold=True,
        )
        drawing.height = lower + tall + 44 + chip_height
    return drawing


def _strip(
    drawing: Drawing, x: float, y: float, width: float, height: float, made: Made, colour: str
) -> None:
    values = made.vector[:CELLS].tolist()
    cell, top = width / len(values), max(map(abs, values)) or 1
    for n, value in enumerate(values):
        with drawing.group(made.links[n] if made.links else ""):
            drawing.tooltip(number(value))
            outline = (INK, 3) if n == made.marked else (tint(GREY, 0.4), 1)
            fill = colour if value > 0 else GREY
            drawing.box(x + n * cell, y, cell, height, fill, abs(value) / top, *outline, radius=0)
    drawing.box(x, y, width, height, "none", 0, colour, 2.5, radius=2)
