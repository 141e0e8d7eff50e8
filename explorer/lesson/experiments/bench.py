"""What the experiments share: other runs beside the one on screen, and ways to compare them."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from explorer.errors import Problem
from explorer.figures.chart import Axis, Chart
from explorer.figures.drawing import Drawing
from explorer.figures.heatmaps import Scale, heatmap
from explorer.figures.sentences import Line, differences, lines
from explorer.lesson import request
from explorer.lesson.names import layer_name
from explorer.lesson.scene import Scene
from explorer.lesson.screen import Field
from explorer.lesson.view import link
from explorer.model.axes import Matrix
from explorer.running import switches
from explorer.running.runs import Run

SHOWN_TOKENS = 24
UNCHANGED = {"off": "", "target": "", "prefix": "", "seed": "", "untrained": ""}


def rerun(scene: Scene, text: str | None = None, **settings: Any) -> Run:
    """The trained model with only these settings, on the scene's text or another."""
    checkpoint = scene.checkpoint.trained or scene.checkpoint
    text = scene.run.source_text if text is None else text
    return request.shared_run(
        checkpoint,
        text,
        dataclasses.replace(request.plain_settings(scene.view, checkpoint, text), **settings),
    )


def attempt(scene: Scene, **settings: Any) -> Run | Problem:
    """A run that may overflow, which is then a result worth showing."""
    try:
        return rerun(scene, **settings)
    except Problem as problem:
        return problem


def walk_link(scene: Scene, run: Run, **changes: object) -> str:
    """Opens the lesson on this run."""
    same_input = request.asks_question(scene.view)
    text = {} if same_input else {"text": run.source_text}
    off = switches.written(run.settings.off)
    return link(**{"experiment": "", "stage": "overview", **text, **UNCHANGED, "off": off, **changes})


def output_line(
    scene: Scene, caption: str, run: Run | Problem, original: Run | None = None, go: str = ""
) -> Line:
    """The run's output, marked where it differs from the `original`."""
    if isinstance(run, Problem):
        return Line(caption, run.message(scene.lang))
    chips = differences((original or run).output_tokens, run.output_tokens, go)
    if len(chips) > SHOWN_TOKENS or run.reached_limit:
        chips = [
            *chips[: SHOWN_TOKENS // 2 if run.reached_limit else SHOWN_TOKENS],
            chips[-1]._replace(label="…", strength=0, dashed=False),
        ]
    return Line(caption, chips)


def comparison(scene: Scene, *shown: Line, size: float = 22) -> Drawing:
    return lines(scene.display, *shown, size=min(size, 18) if scene.display.narrow else size)


def ids_link(ids: tuple[int, ...]) -> str:
    return ".".join(map(str, ids))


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
    names = [layer_name(scene.lang, head) for head in switches.all_heads(scene.config)[::count]]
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
