"""Every token's probability, before and after one update."""

from collections.abc import Sequence

from explorer.figures.base.drawing import Chip, Drawing, Words
from explorer.figures.base.style import GREY, INK, OUTPUT, Display, percent
from explorer.figures.diagrams.sentences import Line, lines

BAR = 150  # the height of the tallest


def nudge(
    display: Display, context: Sequence[Line], labels: Sequence[str], right: int,
    before: Sequence[float], after: Sequence[float], words: Words,
) -> Drawing:  # fmt: skip
    drawing = lines(display, *context, size=18)
    drawing.scrolls = display.narrow
    y = drawing.flow(
        drawing.height + 4, [Chip(words["before"], GREY, 0.3), Chip(words["after"], OUTPUT, 0.9)], 15
    )
    base, pitch, top = y + BAR + 28, drawing.width / len(labels), max(*before, *after)
    for n, label in enumerate(labels):
        x = n * pitch
        for side, (value, colour, strength) in enumerate(((before[n], GREY, 0.45), (after[n], OUTPUT, 0.9))):
            height = BAR * value / top
            drawing.box(
                x + pitch * (0.1 + 0.4 * side),
                base - height,
                pitch * 0.38,
                height,
                colour,
                strength,
                radius=2,
            )
        drawing.chip(
            x + 1, base + 4, Chip(label, OUTPUT, 0.2 * (n == right), marked=n == right), 18, pitch - 2, 28
        )
    change = f"{percent(before[right])} → {percent(after[right])}"
    middle = min(max((right + 0.5) * pitch, 85), drawing.width - 85)
    drawing.text(middle, y + 8, change, 20, bold=True)
    tip = base - BAR * max(before[right], after[right]) / top
    drawing.line(f"M{(right + 0.5) * pitch:.1f} {y + 21}V{tip - 2:.1f}", INK, 1.5)
    drawing.height = base + 36
    return drawing
