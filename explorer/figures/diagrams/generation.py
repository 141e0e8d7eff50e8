"""Drawings of the decoder reading its own output."""

from collections.abc import Sequence

from explorer.figures.base.drawing import CHIP_HEIGHT, Chip, Drawing, Words
from explorer.figures.base.style import DECODER, GREY, OUTPUT, Display


def shifted_rows(display: Display, read: Sequence[Chip], predicted: Sequence[Chip], words: Words) -> Drawing:
    """Each prediction is the next step's input. `read[n].below` numbers the step."""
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


def generation_loop(
    display: Display, read: Sequence[Chip], winner: Chip, next_key: str | None, words: Words
) -> Drawing:
    """The decoder's input, the winning token, and its way back into the input, as `next_key`."""
    drawing = Drawing(display.width, 400)
    size = 18 if display.narrow else 24
    slot = winner._replace(below="", strength=0.2, dashed=True, key=next_key or "")
    while len(read) > 1 and sum(chip.width(size) + 6 for chip in (*read, slot)) > drawing.width - 40:
        read = [Chip("…", strength=0), *read[2:]] if len(read) > 2 else read[1:]
    used = sum(chip.width(size) + 6 for chip in read)
    left = (drawing.width - used - slot.width(size)) / 2
    centre, row = drawing.width / 2, 310
    drawing.flow(row, read, size, left=left)
    drawing.text(centre, row + 68, words["read"], 17, DECODER, bold=True)
    drawing.arrow((centre - 40, row - 8), (centre - 40, 246))
    drawing.box(centre - 150, 170, 220, 70, DECODER, 1, radius=14)
    drawing.text(centre - 40, 205, words["decoder"], 20, "#ffffff", bold=True)
    drawing.arrow((centre - 40, 164), (centre - 40, 124))
    width = min(winner.width(34), 220)
    drawing.text(centre - 40, 20, words["winner"], 17, OUTPUT, bold=True)
    drawing.chip(centre - 40 - width / 2, 38, winner, 34, width)

    if next_key:
        middle = left + used + slot.width(size) / 2
        turn = max(middle, centre + 110)
        drawing.arrow(
            (centre - 32 + width / 2, 67),
            (turn, 67),
            (turn, row - 38),
            (middle, row - 38),
            (middle, row - 6),
            colour=OUTPUT,
            thickness=3,
            dashed=True,
        )
        drawing.chip(left + used, row, slot, size)
    else:
        drawing.text(
            centre - 26 + width / 2,
            67,
            words["stop"],
            16 if display.narrow else 22,
            OUTPUT,
            "start",
            bold=True,
        )
    drawing.height = max(drawing.height, row + CHIP_HEIGHT)
    return drawing
