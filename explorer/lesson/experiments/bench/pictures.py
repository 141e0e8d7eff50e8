"""Pictures and controls that several experiments use."""

from collections.abc import Sequence

from explorer.errors import Problem
from explorer.figures.chart import Axis, Chart
from explorer.figures.drawing import Drawing
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.sentences import Line, differences, lines
from explorer.lesson.names import layer_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Field
from explorer.model.axes import Matrix
from explorer.running import switches
from explorer.running.runs import Run

SHOWN_TOKENS = 24


def output_line(
    scene: Scene, caption: str, run: Run | Problem, original: Run | None = None, go: str = ""
) -> Line:
    """The run's output, marked where it differs from the `original`."""
    if isinstance(run, Problem):
        return Line(caption, run.message(scene.voice.lang))
    chips = differences((original or run).output_tokens, run.output_tokens, go)
    if len(chips) > SHOWN_TOKENS or run.reached_limit:
        chips = [
            *chips[: SHOWN_TOKENS // 2 if run.reached_limit else SHOWN_TOKENS],
            chips[-1]._replace(label="…", strength=0, dashed=False),
        ]
    return Line(caption, chips)


def comparison(scene: Scene, *shown: Line, size: float = 22) -> Drawing:
    return lines(scene.display, *shown, size=min(size, 18) if scene.display.narrow else size)


def head_grid(
    scene: Scene,
    matrix: Matrix,
    scale: Scale,
    links: list[str],
    digits: int | None = None,
    texts: Sequence[Sequence[str]] = (),
) -> Chart:
    """One cell for each head of the model, in the order of `switches.all_heads`."""
    count = scene.config.heads
    names = [layer_name(scene.voice.lang, head) for head in switches.all_heads(scene.config)[::count]]
    chart = Chart(scene.display)
    chart.phone_height = 120 + 30 * len(names)
    columns = Axis([str(n + 1) for n in range(count)], scene.say("ui.head"))
    heatmap(chart.panel(title=scale.name), matrix, Axis(names), columns, scale, digits=digits, texts=texts)
    chart.traces[0]["meta"] = {"cells": [links[n : n + count] for n in range(0, len(links), count)]}
    return chart


def other_field(scene: Scene, other: str) -> Field:
    return Field(scene.say("ui.other"), "other", other)


def shortened(text: str, most: int = 36) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
