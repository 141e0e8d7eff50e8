"""How two stacks meet: the first one's output runs past the second on rails, for each layer to read."""

from contextlib import AbstractContextManager

from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import PAPER, TOKEN_SIZE, text_width
from explorer.figures.flow.canvas import BOLD, Canvas, Span
from explorer.figures.flow.contents import Stack, Weights
from explorer.figures.flow.layout import Layout
from explorer.figures.flow.ribbons import FAINT, STRONG, Ribbon, by_query, draw_ribbons

RUN_UP, PHONE_RUN_UP = 46, 30  # how far a ribbon follows its rail before it turns


class Source:
    def __init__(self, canvas: Canvas, layout: Layout, stack: Stack) -> None:
        self.canvas, self.layout, self.stack = canvas, layout, stack
        self.run_up = PHONE_RUN_UP if canvas.downwards else RUN_UP

    def draw_rails(self, caption: str) -> None:
        canvas, layout, count = self.canvas, self.layout, len(self.stack.tokens)
        end = layout.stacks[-1].output.end
        routes = "".join(self._rail(n, end) for n in range(count))
        with canvas.group(kind="beat", fill="none", stroke=self.stack.colour):
            canvas.path(routes, stroke_width=min(1.4, 24 / count), stroke_opacity=0.3, pathLength=1)
        lines, colour = caption.splitlines(), self.stack.colour
        top = min((layout.rails[0] + layout.rails[-1]) / 2, layout.rails[-1] - 20) - 20
        with canvas.group(self.stack.doors[2].link):
            if canvas.downwards:
                along = Span.around(layout.bend.end + 11, 17)
                across = Span(canvas.width - text_width(lines[0], 13) - 4, canvas.width)
                canvas.block(along, across, 4, fill=PAPER, class_="paper")
                canvas.label(along, across, lines[0], 13, colour, bold=True)
                return
            for n, line in enumerate(lines):
                size = min(16, 16 * (canvas.width - end - 12) / text_width(line, 16))
                canvas.text(end + 10, top + 20 * n, line, size, colour, "start", bold=n == 0)

    def draw_most_read(self, reader: Stack) -> None:
        """Draws, for each of the reader's tokens, the rails that its layers draw on most."""
        canvas, placed = self.canvas, self.layout.stacks[-1]
        favourites = [
            (sublayer.weights.argmax(-1).tolist(), along.middle - self.run_up / 2)
            for layer, along in zip(reader.layers, placed.layers, strict=True)
            for sublayer in layer.sublayers
            if sublayer.kind == "cross_attention" and sublayer.weights is not None
        ]
        with canvas.group(kind="beat", fill="none", stroke=self.stack.colour, stroke_width=2.2):
            for query in sorted(placed.named & set(range(len(reader.tokens)))):
                is_followed = query == reader.followed
                with self._shown_for(query, is_followed), canvas.group(kind="followed" * is_followed):
                    for key, end in {keys[query]: end for keys, end in favourites}.items():
                        canvas.path(self._rail(key, end), pathLength=1)

    def draw_reading(self, weights: Weights, followed: int, along: float, room: float) -> None:
        """Draws one layer's cross-attention, which reaches the lanes at `along`."""
        canvas, rails, reader = self.canvas, self.layout.rails, self.layout.stacks[-1]
        start = along - self.run_up

        def route(query: int, ribbon: Ribbon) -> str:
            rail, lane = rails[ribbon.key], reader.lanes[query].middle
            arrival = along + reader.ribbon * ribbon.offset
            turn = max(lane, rail - 70)
            return canvas.route("MQL", (start, rail), (arrival, rail), (arrival, turn), (arrival, lane))

        for query, ribbons in by_query(weights, followed):
            if query in reader.named and ribbons:
                with self._shown_for(query, query == followed):
                    with canvas.group(fill="none", stroke=self.stack.colour):
                        draw_ribbons(
                            canvas,
                            query,
                            ribbons,
                            route,
                            reader.ribbon,
                            STRONG if query == followed else FAINT,
                        )
                    widest = ribbons[0].key
                    self._name(self.stack.tokens[widest], start, rails[widest], room)

    def draw_folded(self, along: float, across: float) -> None:
        """Draws a dotted line to a folded layer, which reads the source too."""
        route = self.canvas.route("ML", (along, self.layout.rails[0]), (along, across))
        self.canvas.path(route, stroke=self.stack.colour, stroke_opacity=0.5, stroke_dasharray="2 3")

    def _shown_for(self, query: int, is_followed: bool) -> AbstractContextManager[None]:
        """Return the group for one token's reading. Only the followed or pointed-at token's shows."""
        return self.canvas.group(kind="reading", data_of=query, display="" if is_followed else "none")

    def _rail(self, n: int, end: float) -> str:
        bend, lane, rail = self.layout.bend, self.layout.stacks[0].lanes[n].middle, self.layout.rails[n]
        share = (n + 0.5) / len(self.layout.rails)
        turn = (
            bend.end - 0.16 * bend.size - 0.68 * share * bend.size
        )  # the first lane turns last, so that none cross
        first = min(turn - bend.start, (rail - lane) / 2)
        second = min(bend.end + 14 - turn, (rail - lane) / 2)
        leaving = (bend.start, lane), (turn, lane), (turn, lane + first)
        joining = (turn, rail - second), (turn, rail), (bend.end + 14, rail)
        return self.canvas.route("MQLQL", *leaving, *joining, (end, rail))

    def _name(self, token: Chip, along: float, across: float, room: float) -> None:
        """Writes the token whose rail the widest ribbon leaves."""
        canvas, label = self.canvas, token.label
        width = min(max(30, BOLD * text_width(label, TOKEN_SIZE) + 10), 130 if canvas.downwards else room)
        if canvas.downwards:
            box = Span.around(along, 25), Span.around(min(across, canvas.width - width / 2), width)
        else:
            box = Span.around(along - 0.3 * width + 6, width), Span.around(across, 25)
        with canvas.group(kind="name"):
            canvas.block(*box, 12.5, fill=token.colour)
            canvas.label(*box, label, TOKEN_SIZE, PAPER, bold=True, margin=4)
