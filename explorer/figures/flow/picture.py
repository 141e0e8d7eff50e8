"""Puts the flow together: the stacks, what passes between them, the choice, the headings and the key."""

from explorer.figures.base.drawing import Drawing, Words
from explorer.figures.base.style import GREY, OUTPUT, Display, text_width
from explorer.figures.flow.canvas import Canvas
from explorer.figures.flow.choice import draw_choice
from explorer.figures.flow.contents import Flow, Stack
from explorer.figures.flow.layout import arrange
from explorer.figures.flow.ribbons import STRONG
from explorer.figures.flow.source import Source
from explorer.figures.flow.stack import CELLS, NODE, StackPicture

KEYED = ("ribbon", "vector", "node")
KEY_SIZE = 14


def draw(display: Display, flow: Flow) -> Drawing:
    layout = arrange(flow, display.narrow)
    canvas = Canvas(layout.width, layout.height, display.narrow)
    source = Source(canvas, layout, flow.stacks[0]) if layout.rails else None
    with canvas.group(kind="flow"):
        for stack, placed in zip(flow.stacks, layout.stacks, strict=True):
            choice = flow.choice if stack is flow.stacks[-1] else None
            kind = "stack" + " writes" * bool(choice) + " at-once" * bool(choice and stack.at_once)
            with canvas.group(kind=kind, data_followed=stack.followed):
                _heading(canvas, placed.tokens.start, stack.title, stack.does, stack.colour)
                picture = StackPicture(canvas, stack, placed, source if stack.reads_source else None)
                picture.draw(hands_on_all=choice is None)
                if choice:
                    draw_choice(canvas, layout, stack, choice, flow.words["loop"])
                elif source:
                    source.draw_rails(flow.words["rails"])
        if flow.choice and display.narrow:
            canvas.text(2, canvas.height - 8, flow.choice.title, 15, OUTPUT, "start", bold=True)
        elif flow.choice:
            _heading(canvas, layout.choice.start, flow.choice.title, "", OUTPUT)
        if not display.narrow:  # a phone has no room for it
            _key(canvas, flow.stacks[0], flow.words)
    return canvas


def _heading(canvas: Canvas, along: float, title: str, does: str, colour: str) -> None:
    x, y, size = (2, along - 12, 16) if canvas.downwards else (along, 13, 20)
    canvas.text(x, y, title, size, colour, "start", bold=True)
    if does:
        canvas.text(x + text_width(title, size) + 6, y + 1, does, 0.8 * size, colour, "start")


def _key(canvas: Canvas, stack: Stack, words: Words) -> None:
    """Draws what the marks mean. Those with no caption are omitted."""
    captions = {**stack.groups, **{name: words[name] for name in KEYED if words[name]}}
    widths = {name: text_width(caption, KEY_SIZE) for name, caption in captions.items()}
    room = (canvas.width - 36 * len(captions)) / sum(widths.values())
    x, y = 2.0, canvas.height - 9
    size = KEY_SIZE * min(1, 1.12 * room)  # `text_width` errs on the wide side
    for name, caption in captions.items():
        with canvas.group(kind="key"):
            if name in stack.groups:  # which are keyed by their colours
                canvas.box(x, y - 7, 24, 14, name, 0.3, radius=4)
            elif name == "ribbon":
                canvas.tooltip(words["ribbon_exactly"])
                canvas.line(f"M{x} {y + 3}c12 0 12 -6 24 -6", stack.colour, 6, STRONG)
            elif name == "vector":
                values = stack.embedding[stack.followed, :CELLS]
                canvas.strip((x, y - 6, 24, 12), values.tolist(), float(abs(values).max()), stack.colour)
            else:
                canvas.box(x + 24 - NODE, y - 8, NODE, 16, stack.colour, 1, radius=3.5)
            canvas.text(x + 30, y, caption, size, GREY, "start")
        x += 36 + widths[name] * min(room, 1.1)
