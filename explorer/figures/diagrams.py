"""Drawings of data flowing through the model."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from torch import Tensor

from explorer.figures.chart import Axis
from explorer.figures.drawing import CHIP_HEIGHT, Chip, Drawing
from explorer.figures.style import DECODER, ENCODER, GREY, OUTPUT, VALUE, Display, number

Words = Mapping[str, str]  # a diagram's captions, by name
TALLEST = 440
STRIP_CELLS = 32


def overview(
    display: Display,
    source: Sequence[Chip],
    memory: Annotated[Tensor, "source d_model"],
    output: Sequence[Chip],
    words: Words,
) -> Drawing:
    """Source tokens, encoder, one vector for each token, decoder, output tokens."""
    narrow = display.narrow
    drawing = Drawing(400 if narrow else 700, TALLEST)
    lefts, widths = (
        ((2, 112, 172, 240, 300), (88, 40, 48, 40, 98))
        if narrow
        else ((3, 148, 296, 424, 572), (116, 120, 100, 120, 125))
    )
    centres = [left + width / 2 for left, width in zip(lefts, widths, strict=True)]
    middle = 222

    def rows(count: int) -> tuple[list[float], float]:
        pitch = min(42, 350 / count)
        return [middle + pitch * (n - count / 2) for n in range(count)], pitch - 3

    for column, chips in ((0, source), (4, output)):
        tops, height = rows(len(chips))
        for top, chip in zip(tops, chips, strict=True):
            drawing.chip(lefts[column], top, chip, min(20, 0.86 * height), widths[column], height)
    tops, height = rows(len(source))
    shown = memory[:, : STRIP_CELLS // 2]
    for top, vector in zip(tops, shown.tolist(), strict=True):
        drawing.vector(lefts[2], top + 3, widths[2], height - 6, vector, float(shown.abs().max()), ENCODER)

    for column, name, colour in ((1, "encoder", ENCODER), (3, "decoder", DECODER)):
        with drawing.group(words[f"{name}_link"]):
            drawing.box(lefts[column], middle - 110, widths[column], 220, colour, 1, radius=14)
            drawing.text(
                centres[column],
                middle - (0 if narrow else 28),
                words[name],
                18,
                "#ffffff",
                bold=True,
                turned=narrow,
            )
            for n, line in enumerate(() if narrow else words[f"{name}_does"].splitlines()):
                drawing.text(centres[column], middle + 6 + 23 * n, line, 16, "#ffffff")
    for column in range(4):
        drawing.arrow((lefts[column] + widths[column] + 3, middle), (lefts[column + 1] - 3, middle))
    for column, name, colour in ((0, "source", ENCODER), (2, "memory", ENCODER), (4, "output", OUTPUT)):
        drawing.text(centres[column], 10, words[name], 14 if narrow else 17, colour, bold=True)
        drawing.text(centres[column], 31, words[f"{name}_shape"], 13 if narrow else 15, GREY)
    tops, height = rows(len(output))
    loop = max(tops[-1] + height, middle + 110) + 18
    drawing.arrow(
        (centres[4], tops[-1] + height + 3),
        (centres[4], loop),
        (centres[3], loop),
        (centres[3], middle + 113),
        colour=OUTPUT,
        dashed=True,
    )
    drawing.text(drawing.width - 3, loop + 15, words["loop"], 12 if narrow else 15, OUTPUT, "end")
    drawing.rows = [[words["output"], *(chip.label for chip in output)]]
    drawing.rows += [[chip.label, *vector] for chip, vector in zip(source, memory.tolist(), strict=True)]
    return drawing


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
    drawing.rows = [
        [words["read"], words["predicted"]],
        *([a.label, b.label] for a, b in zip(read, predicted, strict=True)),
    ]
    return drawing


def token_lines(
    display: Display, weights: Annotated[Tensor, "query key"], queries: Axis, keys: Axis
) -> Drawing:
    """A line from each query to each key, as thick as its weight. The marked query's stand out."""
    drawing = Drawing(display.width, TALLEST)
    width = 100 if display.narrow else 150
    left, right = 3 + width, drawing.width - width - 50
    middles = []
    for axis, x in ((queries, 3), (keys, right)):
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
            chip = Chip(label, axis.colour, marked=n == axis.marked, link=axis.links[n])
            drawing.chip(x, y - pitch / 2 + 2, chip, min(20, 0.75 * pitch), width, pitch - 4)

    bend = (left + right) / 2
    for query, row in enumerate(weights.nan_to_num(0).tolist()):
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
    drawing.rows = [
        ["", *keys.labels],
        *([label, *row] for label, row in zip(queries.labels, weights.nan_to_num(0).tolist(), strict=True)),
    ]
    return drawing


def weighted_values(
    display: Display,
    keys: Sequence[tuple[str, float]],
    values: Annotated[Tensor, "key d_head"],
    heads: Annotated[Tensor, "head d_head"],
    head: int,
    output: Annotated[Tensor, "d_model"],
    words: Words,
) -> Drawing:
    """Weight × value for the heaviest keys, their sum, all heads joined, and the result of W_O."""
    drawing = Drawing(display.width)
    left = 170 if display.narrow else 250
    width, small = drawing.width - left - 3, 12 if display.narrow else 16
    top = float(values.abs().max())
    drawing.text(left - 44, 10, words["weight"], small, GREY)
    drawing.text(left + width / 2, 10, words["values"], small, VALUE, bold=True)
    y = 26.0
    for (label, weight), vector in zip(keys, values.tolist(), strict=True):
        drawing.chip(3, y, Chip(label, VALUE), 20, left - 84, 30)
        drawing.text(left - 8, y + 15, f"{number(weight)} ×", 19, anchor="end", bold=True)
        drawing.vector(left, y + 3, width, 24, vector[:STRIP_CELLS], top, VALUE)
        drawing.rows.append([label, weight, *vector])
        y += 35

    joined = heads.flatten()
    for name, vector in (("sum", heads[head]), ("joined", joined), ("output", output)):
        drawing.arrow((left + width / 2, y), (left + width / 2, y + 30))
        drawing.text(left + width / 2 + 14, y + 14, words[f"{name}_how"], small, GREY, "start")
        y += 35
        drawing.text(left - 10, y + 14, words[name], small + 1, anchor="end", bold=True)
        if name == "joined":
            for n, one in enumerate(heads.tolist()):
                x, share = left + n * width / len(heads), width / len(heads) - 4
                drawing.vector(x, y, share, 28, one[: STRIP_CELLS // 4], top, VALUE)
                drawing.box(x, y, share, 28, VALUE, 0, VALUE if n == head else "", 3.5, radius=1)
        else:
            drawing.vector(
                left,
                y,
                width,
                28,
                vector[:STRIP_CELLS].tolist(),
                *((top, VALUE) if name == "sum" else (float(output.abs().max()), OUTPUT)),
            )
        drawing.rows.append([words[name], None, *vector.tolist()])
        y += 33
    drawing.height = y
    return drawing


def generation_loop(
    display: Display, read: Sequence[Chip], winner: Chip, goes_on: bool, words: Words
) -> Drawing:
    """The decoder's input, the winning token, and its way back into the input."""
    drawing = Drawing(display.width, 400)
    size = 18 if display.narrow else 24
    slot = winner._replace(below="", strength=0.2, dashed=True)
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

    if goes_on:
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
        with drawing.group(kind="arriving"):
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
    drawing.rows = [
        [words["read"], *(chip.label for chip in read)],
        [words["winner"], winner.label, winner.below],
    ]
    return drawing
