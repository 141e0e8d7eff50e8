"""Where everything goes. The stacks stand in a row; the first one's output passes beneath the second."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from explorer.figures.base.style import TOKEN_SIZE, text_width
from explorer.figures.flow.canvas import BOLD, SQUEEZE, Span
from explorer.figures.flow.contents import Flow, Layer, Stack

WIDTH, HEIGHT, PHONE_WIDTH, PHONE_HEIGHT = 1018, 408, 370, 400
NAMED_LANE = 22.5  # holds a token at full size
THINNEST_NAMED = 19
WIDEST_LANE = 50
THIN_LANE = 5  # lanes get thinner still, rather than leave fewer than FEWEST_NAMED with labels
FEWEST_NAMED = 7
LAYER_GAP = 5
FOLD, PHONE_FOLD = 15, 2
KEY_ROOM = 14  # below the choice on a phone, for the loop's caption


@dataclass(frozen=True)
class Measures:
    """The sizes that differ between a slide and a phone."""

    across: Span  # for the lanes
    heading: float  # along, before each stack and the choice
    strip: float  # a vector's; a phone has no room for them
    fan: float
    choice: float


SLIDE = Measures(Span(54, 382), heading=0, strip=30, fan=34, choice=150)
PHONE = Measures(Span(26, 366), heading=22, strip=0, fan=22, choice=52)


@dataclass(frozen=True)
class StackLayout:
    tokens: Span
    embedding: Span
    layers: Sequence[Span]
    output: Span
    lanes: Sequence[Span]  # across, including the lane that the winner will join
    named: frozenset[int]  # the lanes that have room for a label
    ribbon: float  # the width of a weight of 1


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    measures: Measures
    stacks: Sequence[StackLayout]
    bend: Span  # along, between two stacks
    rails: Sequence[float]  # across, where the first stack's output runs past the second
    choice: Span


def arrange(flow: Flow, downwards: bool) -> Layout:
    measures, first = PHONE if downwards else SLIDE, flow.stacks[0]
    across, has_rails = measures.across, len(flow.stacks) > 1
    rails = _rails(len(first.tokens), flow.stacks[-1], across, downwards) if has_rails else []
    above_names = Span(across.start, across.end - 18)  # a long layer names its sublayers below its lanes
    rooms = [across if has_rails and len(first.layers) > 1 else above_names]
    rooms += [Span(across.start, rails[0] - 18)] if has_rails else []
    lanes = [_lanes(stack, room, downwards) for stack, room in zip(flow.stacks, rooms, strict=True)]
    labels = [_label_room(stack, *one, downwards) for stack, one in zip(flow.stacks, lanes, strict=True)]
    bend = (22 if downwards else min(4 * len(first.tokens), 40) + 22) if has_rails else 0
    ending = measures.fan + measures.choice if flow.choice else 0

    shares = [1.15 if stack.reads_source else 1 for stack in flow.stacks]
    fixed = (measures.heading + 2 * measures.strip) * len(flow.stacks) + sum(labels) + bend + ending
    spare = (PHONE_HEIGHT - KEY_ROOM if downwards else WIDTH) - 4 - fixed
    stacks: list[StackLayout] = []
    at = 2.0
    for stack, (spans, named), label, share in zip(flow.stacks, lanes, labels, shares, strict=True):
        at += measures.heading + (bend if stacks else 0)
        room = share * spare / sum(shares)
        sizes = [
            label,
            measures.strip,
            *_layer_sizes(stack.layers, room, PHONE_FOLD if downwards else FOLD),
            measures.strip,
        ]
        tokens, embedding, *layers, output = _spans(at, sizes)
        ribbon = min(20, 0.72 * spans[stack.followed].size)
        stacks.append(StackLayout(tokens, embedding, layers, output, spans, named, ribbon))
        at = output.end

    choice = Span(at + measures.fan, at + ending)
    width, height = (PHONE_WIDTH, PHONE_HEIGHT) if downwards else (WIDTH, HEIGHT)
    between = Span(stacks[0].output.end, stacks[0].output.end + bend)
    return Layout(width, height, measures, stacks, between, rails, choice)


def _spans(start: float, sizes: Sequence[float]) -> list[Span]:
    return [Span(*edges) for edges in pairwise(accumulate(sizes, initial=start))]


def _rails(count: int, reader: Stack, across: Span, downwards: bool) -> list[float]:
    """Return where the first stack's output runs past the second, in the room that the second can spare."""
    spare = across.size - 18 - 34 * (len(reader.tokens) + len(reader.to_come))
    room = 60 if downwards else max(66, min(spare, 104))
    pitch = min(13, room / count)
    return [across.end - 8 - pitch * (count - 1 - n) for n in range(count)]


def _lanes(stack: Stack, room: Span, downwards: bool) -> tuple[list[Span], frozenset[int]]:
    """Return each token's lane, and those with a label. In a long text, only a few stay wide."""
    count = len(stack.tokens) + len(stack.to_come)
    if room.size / count >= THINNEST_NAMED:
        pitch = min(room.size / count, WIDEST_LANE)
        return _spans(room.start, [pitch] * count), frozenset(range(count))
    coming = [len(stack.tokens)] if stack.to_come else []
    count = len(stack.tokens) + len(coming)
    most = max(FEWEST_NAMED, int((room.size - THIN_LANE * count) / (NAMED_LANE - THIN_LANE)))
    named = frozenset(list(dict.fromkeys([stack.followed, *coming, *stack.notable]))[:most])
    thin = min(2 * THIN_LANE, (room.size - NAMED_LANE * len(named)) / max(1, count - len(named)))
    return _spans(room.start, [NAMED_LANE if n in named else thin for n in range(count)]), named


def _label_room(stack: Stack, lanes: Sequence[Span], named: frozenset[int], downwards: bool) -> float:
    """Return the room for tokens' labels. It is the same at every step, so nothing shifts in Play."""
    labels = [*(chip.label for chip in stack.tokens), *stack.to_come]
    widest = BOLD * max(text_width(label, TOKEN_SIZE) for label in labels) + 4
    if downwards and SQUEEZE * widest <= lanes[stack.followed].size + 2:
        return 28
    return min(0.8 * widest, 54) if downwards else max(56, min(widest, 112))


def _layer_sizes(layers: Sequence[Layer], room: float, fold: float) -> list[float]:
    folded = sum(not layer.sublayers for layer in layers)
    fold = min(fold + LAYER_GAP, 0.58 * room / max(1, folded))
    opened = (room - fold * folded) / (len(layers) - folded)
    return [opened if layer.sublayers else fold for layer in layers]
