"""Runs that learn side by side: their curves, where each looks, and what each writes."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from explorer.arrays import Matrix
from explorer.figures.base.drawing import Drawing, Words
from explorer.figures.base.style import (
    DECODER,
    ENCODER,
    GREY,
    INK,
    MARK,
    OUTPUT,
    Display,
    number,
    shortened,
    text_width,
)

COLOURS = OUTPUT, "#8250df", GREY  # not red, which would read as wrong
BADGES = "①②③"
HEIGHT = 420
LONGEST_OUTPUT = 12  # characters; no right answer is longer
MATRIX = 216  # its greatest height


class Sample(NamedTuple):
    text: str
    output: str
    right: bool | None  # None where no rule gives the answer

    @property
    def shortened(self) -> str:
        return shortened(self.output, LONGEST_OUTPUT)

    @property
    def tick(self) -> str:
        return "" if self.right is None else "✓" if self.right else "✗"


class Inspection(NamedTuple):
    """What a model does at one moment."""

    weights: Matrix
    rows: Sequence[str]
    columns: Sequence[str]
    samples: Sequence[Sample]


class Shown(NamedTuple):
    name: str
    sizes: str
    steps: Sequence[int]
    losses: Sequence[float]
    accuracies: Sequence[float]
    inspection: Inspection | None  # a run without one has only its curves


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


def training_runs(
    display: Display, runs: Sequence[Shown], last: int, own_keys: bool, words: Words
) -> Drawing:
    """Return the runs' curves, which end at `last`, and their attention: with `own_keys`, the decoder's."""
    drawing = Drawing(display.width, scrolls=display.narrow)
    if display.narrow:
        charts, area = (Box(0, 0, 180, 175), Box(190, 0, 180, 175)), Box(0, 185, 370, HEIGHT)
    else:
        charts, area = (Box(0, 0, 236, 205), Box(0, 215, 236, 205)), Box(252, 0, 448, HEIGHT)
    top = max(3, math.ceil(max(max(run.losses) for run in runs)))
    losses, accuracies = [run.losses for run in runs], [run.accuracies for run in runs]
    _curves(drawing, charts[0], words["loss"], runs[0].steps, losses, last, top, loss_text)
    _curves(drawing, charts[1], words["accuracy"], runs[0].steps, accuracies, last, 1, share)
    drawing.text(
        charts[1].x + 40 + (charts[1].width - 48) / 2,
        charts[1].y + charts[1].height - 8,
        words["updates"],
        15,
        bold=True,
    )

    columns = [run for run in runs if run.inspection]
    width = area.width / len(columns)
    for n, run in enumerate(columns):
        _column(drawing, Box(area.x + n * width, area.y, width - 8, area.height), run, n, own_keys, words)
    drawing.height = area.y + area.height
    for n, run in list(enumerate(runs))[len(columns) :]:
        drawing.paragraph(
            drawing.height + 4,
            f"{BADGES[n]} {words['only_curves']} {run.name} · {run.sizes}",
            15,
            COLOURS[n],
            bold=True,
        )
    return drawing


def loss_text(loss: float) -> str:
    return number(loss, 3 if 0 < loss < 0.1 else 2)


def share(value: float) -> str:
    return f"{100 * value:.1f}".removesuffix(".0") + "%"


def _curves(
    drawing: Drawing, box: Box, title: str, steps: Sequence[int], curves: Sequence[Sequence[float]],
    last: int, top: float, written: Callable[[float], str],
) -> None:  # fmt: skip
    left, right, high, low = box.x + 40, box.x + box.width - 8, box.y + 54, box.y + box.height - 22
    _fitted(drawing, box.x + 2, box.y + 11, title, 16, box.width - 4, anchor="start", bold=True)
    for y, value in ((low, 0), (high, top)):
        drawing.line(f"M{left} {y}H{right}", GREY, 1, 0.45)
        drawing.text(left - 4, y, written(value).removesuffix(".00"), 13, GREY, "end")
    for n, values in reversed(list(enumerate(curves))):
        points = [
            (left + (right - left) * step / last, low - (low - high) * value / top)
            for step, value in zip(steps, values, strict=True)
        ]
        drawing.line(
            "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points), COLOURS[n], 3.5 - n * 0.5, dashed=n > 0
        )
        drawing.box(points[-1][0] - 4, points[-1][1] - 4, 8, 8, COLOURS[n], 1, radius=4)
        now, room = f"{BADGES[n] * (len(curves) > 1)}{written(values[-1])}", box.width / len(curves)
        _fitted(drawing, box.x + 2 + n * room, box.y + 35, now, 20, room - 4, COLOURS[n], "start", bold=True)


def _column(drawing: Drawing, box: Box, run: Shown, n: int, own_keys: bool, words: Words) -> None:
    assert run.inspection
    weights, rows, columns, samples = run.inspection
    middle, colour = box.x + box.width / 2, COLOURS[n]
    _fitted(drawing, middle, box.y + 11, f"{BADGES[n]} {run.name}", 17, box.width, colour, bold=True)
    _fitted(drawing, middle, box.y + 32, run.sizes, 13, box.width, GREY)

    down = min(MATRIX / len(rows), 36)
    across = min((box.width - 54) / len(columns), max(down, 30) * 1.2)
    left, top = middle - (across * len(columns) - 54) / 2, box.y + 92
    key_colour = DECODER if own_keys else ENCODER
    _fitted(
        drawing,
        left + across * len(columns) / 2,
        top - 34,
        words["columns"],
        14,
        across * len(columns) + 30,
        key_colour,
    )
    drawing.text(left - 46, top + down * len(rows) / 2, words["rows"], 14, DECODER, turned=True)
    for x, label in enumerate(columns):
        _fitted(drawing, left + (x + 0.5) * across, top - 12, label, 17, across + 4)
    for line, (label, row) in enumerate(zip(rows, weights.tolist(), strict=True)):
        y = top + line * down
        _fitted(drawing, left - 4, y + down / 2, label, min(17, down), 34, anchor="end")
        for x, weight in enumerate(row):
            drawing.box(
                left + x * across,
                y,
                across - 1,
                down - 1,
                colour,
                round(0.05 + 0.95 * weight, 2),
                radius=2,
            )
    if own_keys:  # the border between each token's past and its future
        stairs = f"v{down:.1f}h{across:.1f}" * (len(rows) - 1)
        drawing.line(f"M{left + across - 0.5:.1f} {top}{stairs}", INK, 1.5)

    y = top + MATRIX + 24
    lines = [f"{sample.text} → {sample.shortened}" for sample in samples]
    size = min(20, *(20 * (box.width - 8) / text_width(line, 20) for line in lines))
    start = max(box.x, middle - max(text_width(line, size) for line in lines) / 2 - 12)
    for sample, written in zip(samples, lines, strict=True):
        drawing.text(start, y, sample.tick, 18, OUTPUT if sample.right else MARK, "start", bold=True)
        drawing.text(start + 20, y, written, size, anchor="start")
        y += 30


def _fitted(
    drawing: Drawing, x: float, y: float, text: str, size: float, room: float,
    colour: str = INK, anchor: str = "middle", bold: bool = False,
) -> None:  # fmt: skip
    drawing.text(x, y, text, min(size, size * room / (text_width(text, size) or 1)), colour, anchor, bold)
