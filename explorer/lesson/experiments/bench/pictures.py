"""Pictures and tables that several experiments use."""

from collections.abc import Mapping, Sequence

import torch

from explorer.errors import Problem
from explorer.figures import tables
from explorer.figures.chart import Axis, Chart
from explorer.figures.drawing import Chip, Drawing
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.sentences import Line, differences, lines
from explorer.figures.style import OUTPUT, percent, text_width
from explorer.lesson.experiments.bench.abridging import GAP, differing_places, kept
from explorer.lesson.experiments.bench.runs import log_probabilities
from explorer.lesson.names import layer_name
from explorer.lesson.scene import Scene
from explorer.model import Head, Part, Trace
from explorer.model.axes import Matrix
from explorer.running.runs import Run

SHOWN_TOKENS = 24
SHOWN_OF_A_LOOP = 12
SMALLEST = 16
CHIP_GAP = 5
ROW_LABELS = 130  # their width
HEIGHT = 380  # what a small projector leaves for the picture
GAP_CHIP = Chip(GAP, OUTPUT, 0)


def output_line(
    caption: str,
    run: Run,
    original: Run | None = None,
    go: str = "",
    beside: Sequence[Run] = (),
    room: int = SHOWN_TOKENS,
    scored: bool = False,
    marked: int | None = None,
) -> Line:
    """The output, marked where it differs from the `original`. Those `beside` it decide what is left out."""
    tokens = run.output_tokens
    chips = differences((original or run).output_tokens, tokens, go)
    chips = [chip._replace(marked=n == marked) for n, chip in enumerate(chips)]
    if scored:
        shares = run.output_probabilities.tolist()
        chips = [chip._replace(below=percent(share)) for chip, share in zip(chips, shares, strict=True)]
    others = [other.output_tokens for other in (original, *beside) if other]
    room = min(room, SHOWN_OF_A_LOOP) if run.reached_limit else room
    shown = [GAP_CHIP if n is None else chips[n] for n in kept(tokens, others, [1] * len(tokens), room)]
    if run.reached_limit:
        shown = shown[:room] + [GAP_CHIP] * (shown[:room][-1] != GAP_CHIP)
    return Line(caption, shown)


def comparison(scene: Scene, *shown: Line, size: int = 22) -> Drawing:
    """In the largest type, up to `size`, that needs no scrolling."""
    if scene.display.narrow:
        return lines(scene.display, *shown, size=min(size, SMALLEST + 1))
    drawings = (lines(scene.display, *shown, size=one) for one in range(size, SMALLEST, -1))
    fitting = next((drawing for drawing in drawings if drawing.height <= HEIGHT), None)
    return fitting or lines(scene.display, *shown, size=SMALLEST)


def output_row(scene: Scene, caption: str, run: Run, original: Run, go: str = "") -> Drawing:
    """The output in the one row that fits under a chart, beginning near where it differs."""

    def width(chips: Sequence[Chip]) -> float:
        return sum(chip.width(SMALLEST) + CHIP_GAP for chip in chips)

    chips, room = differences(original.output_tokens, run.output_tokens, go), scene.display.width - CHIP_GAP
    first = min(differing_places(run.output_tokens, original.output_tokens), default=0)
    start = 0
    while start < first - 2 and width([GAP_CHIP, *chips[start:]]) > room:
        start += 1
    row = [GAP_CHIP] * (start > 0) + chips[start:]
    while width(row) > room:
        row[-2:] = [GAP_CHIP]
    return lines(scene.display, Line(caption, row), size=SMALLEST)


def outputs_table(scene: Scene, named: Mapping[str, Run | Problem]) -> tables.Table:
    def row(run: Run | Problem) -> tuple[str, str, float]:
        if isinstance(run, Problem):
            return scene.run.source_text, run.message(scene.voice.lang), torch.nan
        return run.source_text, run.text, float(log_probabilities(run).sum())

    header = list(map(scene.say, ("bench.input", "ui.output", "label.log_probability")))
    return lambda: tables.columns(
        list(named), dict(zip(header, zip(*map(row, named.values()), strict=True), strict=True))
    )


def is_removed(scene: Scene, head: Head) -> bool:
    return scene.is_off(head) or (head.kind == "cross" and scene.is_off(Part.CROSS_ATTENTION))


def by_head(scene: Scene, values: Mapping[Head, float]) -> Matrix:
    """A row for each layer of attention. A head with no value is NaN, which is drawn as ×."""
    cells = [values.get(head, torch.nan) for head in scene.model.all_heads]
    return torch.tensor(cells, dtype=torch.float64).reshape(-1, scene.model.heads)


def head_layers(scene: Scene) -> list[str]:
    return [layer_name(scene.voice.lang, head) for head in scene.model.all_heads[:: scene.model.heads]]


def head_grid(
    scene: Scene, matrix: Matrix, scale: Scale, links: Mapping[Head, str], texts: Mapping[Head, str]
) -> Chart:
    heads, count = scene.model.all_heads, scene.model.heads
    rows = [heads[n : n + count] for n in range(0, len(heads), count)]
    chart = Chart(scene.display)
    chart.phone_height = 120 + 36 * len(rows)
    heatmap(
        chart.panel(title=scale.name),
        matrix,
        Axis(head_layers(scene)),
        Axis([str(n + 1) for n in range(count)], scene.say("ui.head")),
        scale,
        texts=[[texts.get(head, "") for head in row] for row in rows],
    )
    if len(chart.traces) > 1:  # the writing in the cells, which many heads leave little room
        widest = max((text_width(line, 1) for text in texts.values() for line in text.split("\n")), default=0)
        fitting = (scene.display.width - ROW_LABELS) / count / max(widest, 1)
        font = chart.traces[1]["textfont"]
        font["size"] = min(font["size"], chart.px(max(8, min(fitting, 240 / len(rows)))))
    chart.traces[0]["meta"] = {"cells": [[links[head] for head in row] for row in rows]}
    return chart


def named_token(scene: Scene, labels: Sequence[str], place: int, shown: range) -> str:
    """For a summary, which must say so if the picture leaves this token out."""
    return scene.say("bench.token" if place in shown else "bench.outside", label=labels[place], n=place + 1)


def reading_weights(scene: Scene, trace: Trace) -> Matrix:
    """The chosen layer's cross-attention: the mean of the heads that are on, or zeros if none is."""
    layer = scene.place.layer
    weights = trace.decoder.layers[layer].cross_attention.weights
    on = [n for n in range(len(weights)) if not is_removed(scene, Head("cross", layer, n))]
    return weights[on].sum(0) / max(len(on), 1)
