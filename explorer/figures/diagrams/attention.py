"""Drawings of one head at work: who looks at whom, and what it gathers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, Vector
from explorer.figures.base.chart import Axis
from explorer.figures.base.drawing import STRIP_CELLS, TALLEST, Chip, Drawing, Words
from explorer.figures.base.style import GREY, KEY, OUTPUT, VALUE, Display, number
from explorer.figures.diagrams.sentences import Line


def token_lines(display: Display, weights: Float[Array, "query key"], queries: Axis, keys: Axis) -> Drawing:
    """A line from each query to each key, as thick as its weight. The marked query's stand out."""
    drawing = Drawing(display.width, TALLEST)
    width = 100 if display.narrow else 150
    left, right = 3 + width, drawing.width - width - 50
    middles = []
    for axis, x, role in ((queries, 3, ""), (keys, right, "/looked-at")):
        pitch = min(46, (TALLEST - 34) / len(axis.labels))
        middles.append(
            [(TALLEST + 34) / 2 + pitch * (n + 0.5 - len(axis.labels) / 2) for n in range(len(axis.labels))]
        )
        drawing.text(
            3 if x == 3 else drawing.width - 3,
            12,
            axis.title,
            12 if display.narrow else 16,
            axis.colour,
            "start" if x == 3 else "end",
            bold=True,
        )
        for n, (label, y) in enumerate(zip(axis.labels, middles[-1], strict=True)):
            chip = Chip(
                label, axis.colour_of(n), marked=n == axis.marked, link=axis.links[n], key=axis.keys[n] + role
            )
            drawing.chip(x, y - pitch / 2 + 2, chip, min(20, 0.75 * pitch), width, pitch - 4)

    bend = (left + right) / 2
    for query, row in enumerate(np.nan_to_num(weights).tolist()):
        followed = query == queries.marked
        for key, weight in enumerate(row):
            start, end = middles[0][query], middles[1][key]
            if weight >= 0.01:
                path = f"M{left + 3} {start:.1f}C{bend} {start:.1f} {bend} {end:.1f} {right - 3} {end:.1f}"
                drawing.line(
                    path,
                    queries.colour if followed else GREY,
                    0.6 + weight * (16 if followed else 6),
                    0.85 if followed else 0.22,
                )
            if followed:
                drawing.text(right + width + 6, end, number(weight), 17, anchor="start")
    return drawing


class Strip(NamedTuple):
    values: Vector
    key: str


class Term(NamedTuple):
    """One token's part in the weighted sum."""

    token: Chip
    weight: float
    value: Strip


def weighted_values(
    display: Display, terms: Sequence[Term], heads: Sequence[Strip], head: int, output: Strip, words: Words
) -> Drawing:
    """Weight × value for the heaviest keys, their sum, all heads joined, and the result of W_O."""
    drawing = Drawing(display.width)
    left = 170 if display.narrow else 250
    width, small = drawing.width - left - 3, 12 if display.narrow else 16
    top = max(float(abs(term.value.values).max()) for term in terms)
    drawing.text(left - 44, 10, words["weight"], small, GREY)
    drawing.text(left + width / 2, 10, words["values"], small, VALUE, bold=True)
    y = 26.0

    def strip(
        x: float, y: float, width: float, one: Strip, cells: int, top: float, colour: str = VALUE
    ) -> None:
        drawing.vector(x, y, width, 26, one.values[:cells].tolist(), top, colour, one.key)

    for term in terms:
        drawing.chip(3, y, term.token, 20, left - 84, 30)
        drawing.text(left - 8, y + 15, f"{number(term.weight)} ×", 19, anchor="end", bold=True)
        strip(left, y + 2, width, term.value, STRIP_CELLS, top)
        y += 35

    for n, name in enumerate(("sum", "joined", "output")):
        drawing.arrow((left + width / 2, y + 68 * n), (left + width / 2, y + 68 * n + 30))
        drawing.text(left + width / 2 + 14, y + 68 * n + 14, words[f"{name}_how"], small, GREY, "start")
        drawing.text(left - 10, y + 68 * n + 48, words[name], small + 1, anchor="end", bold=True)
    strip(left, y + 35, width, heads[head], STRIP_CELLS, top)
    for n, one in enumerate(heads):
        x, share = left + n * width / len(heads), width / len(heads) - 4
        strip(x, y + 103, share, one._replace(key=f"{one.key}/joined"), STRIP_CELLS // 4, top)
        drawing.box(x, y + 103, share, 26, VALUE, 0, VALUE if n == head else "", 3.5, radius=1)
    strip(left, y + 171, width, output, STRIP_CELLS, float(abs(output.values).max()), OUTPUT)
    drawing.height = y + 204
    return drawing


class Match(NamedTuple):
    """One key's way from its score to its part of the sum. The keys that are left out share one."""

    token: Chip
    score: float | None
    weight: float
    part: Strip  # weight × value


def scores_to_sum(
    display: Display, matches: Sequence[Match], total: Strip, words: Words, colour: str
) -> Drawing:
    """A row for each key: its score, its weight, and its weighted value. Their sum is at the bottom."""
    narrow = display.narrow
    drawing = Drawing(370 if narrow else 900)
    small, pitch, count = (12, 38, 8) if narrow else (18, 48, 16)
    score_x, weight_x, strip_x = (84, 176, 268) if narrow else (170, 410, 650)
    bar, width = weight_x - score_x - 3.6 * small, drawing.width - strip_x - 3
    for x, name, ink in ((score_x, "score", KEY), (weight_x, "weight", colour), (strip_x, "value", VALUE)):
        drawing.text(x, small, words[name], small + 2, ink, "start", bold=True)
        drawing.text(x, 2.5 * small, words[f"{name}_how"], small, GREY, "start")

    scores = [
        0.0,
        *(match.score for match in matches if match.score is not None and math.isfinite(match.score)),
    ]
    per_score = bar / (max(scores) - min(scores) or 1)
    zero = score_x - min(scores) * per_score
    top = max(float(abs(one.values[:count]).max()) for one in (total, *(match.part for match in matches)))
    y, tall = 3.8 * small, pitch - 10
    for n, (token, score, weight, part) in enumerate(matches):
        with drawing.group(token.link):
            drawing.box(0, y, drawing.width, tall, GREY, 0)  # the whole row answers a click
            drawing.chip(3, y, token._replace(link=""), small + 4, score_x - 12, tall)
            if score is not None:
                end = zero + score * per_score if math.isfinite(score) else zero
                with drawing.group(key=f"score/{n}"):
                    drawing.box(
                        min(zero, end),
                        y + 4,
                        abs(end - zero),
                        tall - 8,
                        KEY if score > 0 else GREY,
                        0.8,
                        radius=2,
                    )
                drawing.text(max(zero, end) + 4, y + tall / 2, number(score, 1), small, anchor="start")
            with drawing.group(key=f"weight/{n}"):
                drawing.box(weight_x, y + 4, weight * bar, tall - 8, colour, 0.9, radius=2)
                end = weight_x + weight * bar
                drawing.text(
                    end + 4, y + tall / 2, number(weight), small + 1, anchor="start", bold=token.marked
                )
            drawing.vector(strip_x, y, width, tall, part.values[:count].tolist(), top, VALUE, part.key)
        y += pitch

    drawing.arrow((strip_x + width / 2, y - 6), (strip_x + width / 2, y + 24), colour=VALUE)
    drawing.text(strip_x + width / 2 - 14, y + 8, words["add"], small, GREY, "end")
    drawing.vector(strip_x, y + 28, width, tall, total.values[:count].tolist(), top, VALUE, total.key)
    drawing.box(strip_x, y + 28, width, tall, VALUE, 0, VALUE, 3, radius=1)
    drawing.text(strip_x - 10, y + 28 + tall / 2, words["sum"], small + 3, anchor="end", bold=True)
    drawing.height = y + 32 + tall
    return drawing


def shaded_text(display: Display, captioned: Sequence[Line], size: int) -> Drawing:
    """Captioned lines of chips, as wide as the picture's box."""
    drawing, y = Drawing(370 if display.narrow else 940), 0.0
    for line in captioned:
        assert not isinstance(line.content, str)
        y = drawing.paragraph(y, line.caption, 13 if display.narrow else 16, GREY, bold=True) + 2
        y = drawing.flow(y, line.content, size, 5 if size > 18 else 1) + size * 0.3
    return drawing
