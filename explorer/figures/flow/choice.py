"""The end of the flow: the likeliest tokens, and the winner's way back into a new lane."""

from explorer.figures.base.style import INK, OUTPUT, PAPER, SMALL_SIZE, percent, text_width
from explorer.figures.flow.canvas import BOLD, Canvas, Span
from explorer.figures.flow.contents import Candidate, Choice, Stack
from explorer.figures.flow.layout import Layout
from explorer.figures.flow.ribbons import STRONG
from explorer.figures.flow.stack import draw_token

CORNER = 14


def draw_choice(canvas: Canvas, layout: Layout, stack: Stack, choice: Choice, caption: str) -> None:
    reader, start = layout.stacks[-1], layout.measures.across.start
    pitch = 80 if canvas.downwards else 36
    along = Span(layout.choice.start, layout.choice.end - (12 if canvas.downwards else 16))
    slots = [Span(start + pitch * n + 2, start + pitch * (n + 1) - 2) for n in range(len(choice.candidates))]
    whole = Span(start, slots[-1].end + 2)

    fan = Span(reader.output.end - 3, along.start)
    lane, before = reader.lanes[stack.followed].middle, 0.0
    look = canvas.group(kind="followed", fill="none", stroke=OUTPUT, stroke_opacity=STRONG)
    with canvas.group(kind="beat choice"), canvas.group(choice.door.link), look:
        for candidate, slot in zip(choice.candidates, slots, strict=True):
            width = reader.ribbon * candidate.probability
            leaves, before = lane - reader.ribbon / 2 + before + width / 2, before + width
            ends = (fan.middle, leaves), (fan.middle, slot.middle), (fan.end, slot.middle)
            route = canvas.route("MC", (fan.start, leaves), *ends)
            canvas.path(route, stroke_width=round(width, 2), pathLength=1)
    with canvas.group(kind="beat choice"), canvas.door(choice.door, along, whole):
        for candidate, slot in zip(choice.candidates, slots, strict=True):
            with canvas.group(key=choice.winner_key * candidate.wins):
                _candidate(canvas, along, slot, candidate)

    if choice.joins:
        winner = next(slot for slot, one in zip(slots, choice.candidates, strict=True) if one.wins)
        new = reader.lanes[len(stack.tokens)]
        with canvas.group(kind="loop"):
            with canvas.group(choice.winner.link, f"{caption} · {choice.winner.label}"):
                _loop(canvas, layout, along, winner, whole, new, caption)
            with canvas.group(choice.joins.link, kind="joins", key=choice.joins.key):
                canvas.block(
                    reader.tokens,
                    Span.around(new.middle, min(new.size - 3, 32)),
                    7,
                    fill=PAPER,
                    class_="paper",
                )
                draw_token(canvas, reader.tokens, new, choice.joins)


def _candidate(canvas: Canvas, along: Span, slot: Span, candidate: Candidate) -> None:
    """Draws a candidate as a box that is filled as far as its probability."""
    x, y, width, height = canvas.frame(along, slot)
    share, wins = percent(candidate.probability), candidate.wins
    canvas.box(x, y, width, height, OUTPUT, 0.07)
    canvas.box(x, y, width * candidate.probability, height, OUTPUT, 0.3)
    if wins:
        canvas.box(x, y, width, height, OUTPUT, 0, OUTPUT, 2.5)

    def fitting(text: str, size: float, room: float) -> float:
        return min(size, size * room / (text_width(text, size) or 1))

    if canvas.downwards:
        size = fitting(candidate.label, 16, width - 4)
        canvas.text(x + width / 2, y + 12, candidate.label, size, INK, bold=wins)
        canvas.text(x + width / 2, y + height - 10, share, fitting(share, 14, width - 4), INK, bold=wins)
        return
    small = fitting(share, SMALL_SIZE, 56)
    size = fitting(candidate.label, 20, (width - 10 - text_width(share, small)) / BOLD)
    canvas.text(x + 7, y + height / 2, candidate.label, size, INK, "start", bold=wins)
    canvas.text(x + width - 5, y + height / 2, share, small, INK, "end", bold=wins)


def _loop(
    canvas: Canvas, layout: Layout, along: Span, winner: Span, whole: Span, new: Span, caption: str
) -> None:
    """Draws the winner's way round the candidates, back past the layers, and into its new place."""
    reader, far = layout.stacks[-1], along.end + (7 if canvas.downwards else 12)
    back, tip = max(new.middle, whole.end + 8), reader.tokens.end + 3
    rejoin = Span(reader.output.start, along.start)
    out = (along.end, winner.middle), (far, winner.middle), (far, winner.middle + CORNER)
    around = (far, back - CORNER), (far, back), (far - CORNER, back)
    home = (rejoin.end, back), (rejoin.middle, back), (rejoin.middle, new.middle), (rejoin.start, new.middle)
    route = canvas.route("MQLQLCL", *out, *around, *home, (tip + 9, new.middle))
    canvas.path(route, fill="none", stroke=OUTPUT, stroke_width=16, stroke_opacity=0)  # easier to click
    canvas.path(route, fill="none", stroke=OUTPUT, stroke_width=2.5, stroke_dasharray="6 5", class_="way")
    head = (tip, new.middle), (tip + 11, new.middle - 6), (tip + 11, new.middle + 6)
    canvas.path(canvas.route("MLL", *head), fill=OUTPUT)
    if canvas.downwards:
        canvas.text(back, far + 12, caption, 14, OUTPUT, "end")
    else:
        canvas.label(Span(along.start - 20, far), Span(back + 4, back + 24), caption, SMALL_SIZE, OUTPUT)
