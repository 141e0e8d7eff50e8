"""Drawings of the decoder reading its own output."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from explorer.figures.base.drawing import CHIP_HEIGHT, CHIP_TEXT, Chip, Drawing, Words
from explorer.figures.base.style import DECODER, GREY, INK, OUTPUT, PAPER, Display, tint

MOST_READ = 40  # more than any row has room for


def shifted_rows(display: Display, read: Sequence[Chip], predicted: Sequence[Chip], words: Words) -> Drawing:
    """Return two rows, where each prediction is the next step's input. `read[n].below` names the step."""
    drawing = Drawing(display.width, 330)
    pitch = min(130, (drawing.width - 6) / len(read))
    left, top, bottom = (drawing.width - pitch * len(read)) / 2, 50, 220
    drawing.text(drawing.width / 2, 20, words["predicted"], 19, OUTPUT, bold=True)
    drawing.text(drawing.width / 2, 312, words["read"], 19, DECODER, bold=True)
    for n, (lower, upper) in enumerate(zip(read, predicted, strict=True)):
        x, centre = left + n * pitch + 4, left + (n + 0.5) * pitch
        drawing.chip(x, top, upper, 22, pitch - 8, 44)
        drawing.chip(x, bottom, lower, 22, pitch - 8, 44)
        drawing.arrow(
            (centre, bottom - 5),
            (centre, top + 50),
            colour=DECODER if lower.marked else GREY,
            thickness=4 if lower.marked else 2,
        )
        if n + 1 < len(read):
            drawing.arrow(
                (centre + 0.2 * pitch, top + 50),
                (centre + 0.8 * pitch, bottom - 5),
                colour=OUTPUT,
                thickness=1.5,
                dashed=True,
            )
    return drawing


class Round(NamedTuple):
    """One step of the loop."""

    step: int
    read: Sequence[Chip]
    winner: Chip  # whose `below` is its probability


def generation_loop(display: Display, rounds: Sequence[Round], words: Words) -> Drawing:
    """Return a row for each round: what the decoder reads, and what it writes for the next row."""
    narrow = display.narrow
    drawing = Drawing(370 if narrow else 1000)
    size, pitch, top = (16, 46, 34) if narrow else (20, 51, 44)
    share_room, winner_room, box, link = (0, 80, 26, 16) if narrow else (86, 130, 44, 34)
    most = drawing.width - share_room - winner_room - box - 2 * link - 4
    room = min(most, max(0.4 * most, *(_width(one.read, size) for one in rounds)))
    left = (most - room) / 2 + 2
    decoder, height = left + room + link, size * CHIP_HEIGHT / CHIP_TEXT
    out = decoder + box + link
    drawing.height = top + pitch * max(len(rounds), 3)

    drawing.text(left, 14, words["read"], size, DECODER, "start", bold=True)
    drawing.text(out + winner_room / 2, 14, words["winner"], size, OUTPUT, bold=True)
    newest = []
    for n, one in enumerate(rounds):
        y, read = top + n * pitch, _ending(one.read, size, room)
        drawing.flow(y, read, size, 4, left)
        end, colour = left + _width(read, size), DECODER if one.winner.marked else tint(GREY, 0.5)
        newest.append(end - 4 - read[-1].width(size) / 2)
        drawing.arrow((end, y + height / 2), (out - 3, y + height / 2), colour=colour, thickness=2)
        drawing.chip(out, y, one.winner._replace(below=""), size, winner_room)
        if share_room:
            drawing.text(out + winner_room + 10, y + height / 2, one.winner.below, 16, GREY, "start")
    for n, (one, later) in enumerate(pairwise(rounds)):
        foot, middle = top + n * pitch + height, out + winner_room / 2
        between = foot + (pitch - height) / 3
        if later.step > one.step + 1:
            drawing.text(middle, foot + (pitch - height) / 2, "…", 16, INK, bold=True)
            continue
        way = (
            (middle, foot),
            (middle, between),
            (newest[n + 1], between),
            (newest[n + 1], top + (n + 1) * pitch),
        )
        colour = OUTPUT if one.winner.marked else tint(OUTPUT, 0.4)
        drawing.arrow(*way, colour=colour, thickness=2 if one.winner.marked else 1.2, dashed=True)

    tall = drawing.height - top
    drawing.box(decoder, top - 8, box, tall, DECODER, 1, radius=10)
    _upright(drawing, decoder + box / 2, top - 8 + tall / 2, words["decoder"], size)
    return drawing


def _width(chips: Sequence[Chip], size: float) -> float:
    return sum(chip.width(size) + 4 for chip in chips)


def _ending(chips: Sequence[Chip], size: float, room: float) -> Sequence[Chip]:
    """Return the last chips, as many as there is room for."""
    chips = chips[-MOST_READ:]
    while len(chips) > 1 and _width(chips, size) > room:
        chips = [Chip("…", strength=0), *chips[2:]] if len(chips) > 2 else chips[1:]
    return chips


def _upright(drawing: Drawing, x: float, y: float, text: str, size: float) -> None:
    """Writes down a narrow box. Latin letters are turned, and Japanese stands upright."""
    with drawing.group(style="" if text.isascii() else "writing-mode:vertical-rl;text-orientation:upright"):
        lift = 0 if text.isascii() else 0.36 * size
        drawing.text(x, y - lift, text, size, PAPER, bold=True, turned=text.isascii())
