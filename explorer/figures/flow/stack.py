"""One stack: its tokens, and their lanes through its layers."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from jaxtyping import Float

from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import INK, SMALL_SIZE, TOKEN_SIZE
from explorer.figures.flow.canvas import Canvas, Span
from explorer.figures.flow.contents import Door, Layer, Stack, Sublayer, Vectors, Weights
from explorer.figures.flow.layout import LAYER_GAP, StackLayout
from explorer.figures.flow.ribbons import FAINT, STRONG, Ribbon, by_query, draw_ribbons
from explorer.figures.flow.source import Source

GROUP_NAME_SIZE = 16
CELLS = 6  # the values drawn of each vector
NODE = 7  # the feed-forward network's mark, along the lane
JUNCTION = 24  # where cross-attention joins a lane
LONG_LAYER = 200  # a layer this long also names its sublayers, and shows the vectors that it hands on
NAME_ROOM = 24


class StackPicture:
    def __init__(self, canvas: Canvas, stack: Stack, layout: StackLayout, source: Source | None) -> None:
        self.canvas, self.stack, self.layout, self.source = canvas, stack, layout, source
        self.lanes = layout.lanes[: len(stack.tokens)]
        self.across = Span(self.lanes[0].start, self.lanes[-1].end)
        self.named = [n for n in range(len(self.lanes)) if n in layout.named]

    def draw(self, hands_on_all: bool) -> None:
        """Draws the stack. One whose output goes to the choice hands on only the followed token's vector."""
        stack, layout = self.stack, self.layout
        for layer, along in zip(stack.layers, layout.layers, strict=True):
            self._panel(layer, along)
        self._lanes(hands_on_all)
        self._tokens()
        self._vectors(stack.embedding, layout.embedding, stack.doors[1], self.named)
        if self.source:
            self.source.draw_most_read(stack)
        for layer, along in zip(stack.layers, layout.layers, strict=True):
            if layer.sublayers:
                self._layer(layer, along)
        shown = self.named if hands_on_all else [stack.followed]
        self._vectors(stack.output, layout.output, stack.doors[2], shown, stack.output_keys)
        self._pulse(self.named if stack.at_once else shown)

    def _panel(self, layer: Layer, along: Span) -> None:
        canvas, colour = self.canvas, self.stack.colour
        inside = self._body(layer, along)
        across = Span(self.across.start - NAME_ROOM, self.across.end + 2)
        header = Span(across.start + 2, self.across.start)
        if layer.sublayers:
            with canvas.group(layer.door.link):
                canvas.block(inside, across, 10, fill=colour, fill_opacity=0.07)
                canvas.label(inside, header, layer.name, SMALL_SIZE, colour, bold=True)
            return
        with canvas.group(layer.door.link, kind="folded"):
            canvas.block(inside, across, min(5, inside.size / 2), fill=colour, fill_opacity=0.16)
            canvas.tooltip(layer.door.label)
            if inside.size >= 12:
                canvas.text(*canvas.xy(inside.middle, header.middle), layer.name, 12, colour)
        if self.source:
            self.source.draw_folded(inside.middle, across.end)

    def _lanes(self, hands_on_all: bool) -> None:
        canvas, layout, followed = self.canvas, self.layout, self.stack.followed
        end = layout.output.end if hands_on_all else layout.output.start - LAYER_GAP - NODE

        def line(lane: Span, end: float) -> str:
            return canvas.route("ML", (layout.tokens.end, lane.middle), (end, lane.middle))

        with canvas.group(kind="lanes", stroke=self.stack.colour):
            thickness = min(1.2, min(lane.size for lane in self.lanes) / 2)
            canvas.path("".join(line(lane, end) for lane in self.lanes), stroke_width=thickness, opacity=0.25)
            canvas.path(line(self.lanes[followed], layout.output.end), stroke_width=1.5, opacity=0.7)

    def _tokens(self) -> None:
        canvas, stack, along = self.canvas, self.stack, self.layout.tokens
        for n, (chip, lane) in enumerate(zip(stack.tokens, self.lanes, strict=True)):
            if n in self.named:
                label = f"{chip.label} · {stack.doors[0].label}" * (n == stack.followed)
                with canvas.group(data_lane=n), canvas.group(chip.link, label, key=chip.key):
                    draw_token(canvas, along, lane, chip._replace(marked=n == stack.followed))
                continue
            with canvas.group(data_lane=n, link=chip.link):
                bar = Span.around(lane.middle, 0.7 * lane.size)
                canvas.block(along, bar, min(3, bar.size / 2), fill=chip.colour, opacity=0.2)
                canvas.tooltip(chip.label)
        for colour, name in stack.groups.items():
            self._name_group(colour, name)

    def _name_group(self, colour: str, name: str) -> None:
        """Writes a group's name across its longest run of lanes that are too thin for labels."""
        is_thin = [n not in self.named and chip.colour == colour for n, chip in enumerate(self.stack.tokens)]
        runs = [list(run) for thin, run in groupby(range(len(is_thin)), is_thin.__getitem__) if thin]
        if run := max(runs, key=len, default=None):
            across = Span(self.lanes[run[0]].start, self.lanes[run[-1]].end)
            if across.size >= GROUP_NAME_SIZE:
                with self.canvas.group(pointer_events="none"):
                    self.canvas.label(self.layout.tokens, across, name, GROUP_NAME_SIZE, colour, bold=True)

    def _vectors(
        self, vectors: Vectors, along: Span, door: Door, lanes: Sequence[int], keys: Sequence[str] = ()
    ) -> None:
        if not along.size:
            return
        canvas, cells = self.canvas, vectors[lanes, :CELLS]
        top, inside = _saturation(cells), Span.around(along.middle, 0.8 * along.size)
        with canvas.group(kind="beat"), canvas.door(door, along, self.across):
            for n, values in zip(lanes, cells.tolist(), strict=True):
                lane = self.lanes[n]
                size = min(36, lane.size - 6) if canvas.downwards else min(18, 0.62 * lane.size)
                frame = canvas.frame(inside, Span.around(lane.middle, size))
                link, key = f"{door.link}&{self.stack.picks[n]}", keys[n] if keys else ""
                with canvas.group(data_lane=n, link=link, key=key):
                    canvas.strip(frame, values, top, self.stack.colour)

    def _is_long(self, along: Span) -> bool:
        return along.size >= LONG_LAYER and self.source is None and not self.canvas.downwards

    def _body(self, layer: Layer, along: Span) -> Span:
        """Return the layer's own part of its room. The rest, if any, shows the vectors that it hands on."""
        hands_on = self._is_long(along) and layer is not self.stack.layers[-1]
        gap = min(LAYER_GAP, along.size / 4)
        return Span(along.start + gap / 2, along.end - gap / 2 - self.layout.output.size * hands_on)

    def _layer(self, layer: Layer, along: Span) -> None:
        canvas, body, is_long = self.canvas, self._body(layer, along), self._is_long(along)
        junction, gap = (18, 4) if canvas.downwards else (JUNCTION, 8)
        fixed = {"cross_attention": junction, "ffn": 30 if is_long else NODE + gap}
        spare = body.size - sum(fixed.get(one.kind, 0) for one in layer.sublayers)
        at = body.start
        for sublayer in layer.sublayers:
            part = Span(at, at := at + fixed.get(sublayer.kind, spare))
            with canvas.group(kind="beat", data_part=sublayer.kind):
                if sublayer.kind == "ffn":
                    self._feed_forward(sublayer, part)
                else:
                    self._attention(sublayer, part, along.size)
            if is_long:
                last_lane = self.layout.lanes[: len(self.lanes) + 1][-1]  # the winner's, if it has one
                canvas.text(part.middle, last_lane.end + 14, sublayer.name, SMALL_SIZE, self.stack.colour)
        if along.end - body.end > LAYER_GAP:
            handed_on = Span.around((body.end + along.end + LAYER_GAP / 2) / 2, self.layout.output.size)
            self._vectors(layer.output, handed_on, layer.sublayers[-1].door._replace(label=""), self.named)

    def _attention(self, sublayer: Sublayer, along: Span, room: float) -> None:
        canvas, stack = self.canvas, self.stack
        with canvas.door(sublayer.door, along, self.across):
            if sublayer.weights is None:
                return
            with canvas.group(data_full=self.layout.ribbon):
                if sublayer.kind == "self_attention":
                    self._self_attention(sublayer.weights, along)
                    return
                assert self.source
                self.source.draw_reading(sublayer.weights, stack.followed, along.middle, room)
        for n in self.named if sublayer.kind == "cross_attention" else ():
            size = self.layout.ribbon + 2 if n == stack.followed else 0.6 * self.layout.ribbon
            dot = Span.around(along.middle, size), Span.around(self.lanes[n].middle, size)
            strength = 1 if n == stack.followed else 0.35
            link = f"{sublayer.door.link}&{stack.picks[n]}"
            canvas.block(*dot, size / 2, fill=stack.colour, fill_opacity=strength, data_lane=n, data_go=link)

    def _self_attention(self, weights: Weights, along: Span) -> None:
        canvas, full, followed = self.canvas, self.layout.ribbon, self.stack.followed
        middles = [lane.middle for lane in self.lanes]
        start, middle, end = along.start, along.middle, along.end + 6

        def route(query: int, ribbon: Ribbon) -> str:
            key, arrival = middles[ribbon.key], middles[query] + full * ribbon.offset
            return canvas.route("MC", (start, key), (middle, key), (middle - 4, arrival), (end, arrival))

        with canvas.group(fill="none", stroke=self.stack.colour):
            for query, ribbons in by_query(weights, followed):
                # Thin lanes lie close, and their ribbons would add up to a blot.
                faint = FAINT * max(0.3, min(1, self.lanes[query].size / 16))
                draw_ribbons(canvas, query, ribbons, route, full, STRONG if query == followed else faint)

    def _feed_forward(self, sublayer: Sublayer, along: Span) -> None:
        canvas, stack = self.canvas, self.stack
        node = Span.around(along.middle, NODE if along.size < 20 else 2 * NODE)
        with canvas.door(sublayer.door, along, self.across), canvas.group(fill=stack.colour):
            for n in [] if sublayer.is_off else self.named:
                lane = self.lanes[n]
                across = Span.around(lane.middle, min(lane.size - 4, self.layout.ribbon + 4))
                strength = 1 if n == stack.followed else 0.35
                link = f"{sublayer.door.link}&{stack.picks[n]}"
                canvas.block(node, across, 3.5, fill_opacity=strength, data_lane=n, data_go=link)

    def _pulse(self, lanes: Sequence[int]) -> None:
        """Draws the dots that Play sends along the lanes being computed. Until then they are unseen."""
        canvas, start = self.canvas, self.layout.tokens.end
        dots = "".join(canvas.route("M", (start, self.lanes[n].middle)) + "h0" for n in lanes)
        x, y = canvas.xy(self.layout.output.middle - start, 0)
        with canvas.group(kind="pulse", opacity=0, stroke_linecap="round", data_to=f"{x:.0f}px, {y:.0f}px"):
            canvas.path(dots, stroke=self.stack.colour, stroke_width=20, stroke_opacity=0.25)
            canvas.path(dots, stroke=self.stack.colour, stroke_width=10)


def _saturation(cells: Float[np.ndarray, "lane cell"]) -> float:
    """Return the value that gets the full colour. With the largest, one outlier would bleach the rest."""
    return 2 * float(abs(cells).mean())


def draw_token(canvas: Canvas, along: Span, lane: Span, chip: Chip) -> None:
    across = Span.around(lane.middle, min(lane.size - 2.5, 48 if canvas.downwards else 34))
    outline = INK if chip.marked else chip.colour if chip.dashed else ""
    canvas.box(*canvas.frame(along, across), chip.colour, chip.strength, outline, 2, dashed=chip.dashed)
    size = min(20, max(TOKEN_SIZE * min(1, lane.size / 21), 0.6 * lane.size))
    canvas.label(along, across, chip.label, size, bold=chip.marked, margin=2)
