"""A token's vector is its word's plus its position's."""

import math
import operator
from collections.abc import Iterator

import numpy as np

from explorer.analysis.arithmetic import Step
from explorer.arrays import Matrix
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import window
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Move, Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches, worked
from explorer.lesson.stages.embedding.formulas import embedding_formula
from explorer.model.trace import SegmentedEmbeddingTrace

SHOWN_DIMENSIONS = 16


def picture(scene: StageScene) -> Screen:
    matrices, d_model = _matrices(scene), scene.config.d_model
    shown = window(len(scene.labels), scene.place.position)
    unit = index(scene.view.tour.unit, d_model)
    dimensions = list(
        window(d_model, unit, SHOWN_DIMENSIONS if len(matrices) < 4 else 12)
    )  # the first have the fastest waves
    marked = dimensions.index(unit) if scene.view.tour.unit else None
    columns = Axis(
        [str(n + 1) for n in dimensions],
        scene.say("label.dimension"),
        links=[link(unit=n + 1) for n in dimensions],
        marked=marked,
    )
    samples = [matrix[shown.start : shown.stop, dimensions] for matrix in matrices.values()]
    scale = Scale.around(scene.colour, scene.say("label.value"), *samples)

    names = [scene.say(f"label.{name}_vector") for name in matrices]
    titles = [names[0], *(f"+ {name}" for name in names[1:-1]), *(f"= {name}" for name in names[1:][-1:])]
    chart = Chart(scene.display)
    for panel, sample in zip(chart.panels(titles, 0.03), samples, strict=True):
        heatmap(panel, sample, scene.token_axis().within(shown), columns, scale, legend=sample is samples[-1])
        panel.x |= {
            "tickvals": panel.x["tickvals"][::5],
            "ticktext": panel.x["ticktext"][::5],
            "tickfont": {"size": chart.px(14)},
        }
        if not panel.leftmost:
            panel.unlabel(panel.y)
    arithmetic = _arithmetic(scene, unit)
    values = {
        "shown": len(dimensions),
        "n": unit + 1,
        "colour": scene.say(f"label.colour_{scene.place.side}"),
    }
    return scene.screen(
        values | {"value": arithmetic.lines[-1][1]},
        chart=chart,
        table=lambda: tables.stacked(
            {
                name: tables.matrix(matrix, scene.labels)
                for name, matrix in zip(names, matrices.values(), strict=True)
            }
        ),
        worked=arithmetic,
    )


def _matrices(scene: StageScene) -> dict[str, Matrix]:
    """Return the terms that are added, and then their sum."""
    embedding = scene.stack.embedding
    matrices = {"word": embedding.scaled}
    if embedding.positions is not None:
        matrices["position"] = embedding.positions
    if isinstance(embedding, SegmentedEmbeddingTrace):
        matrices |= {
            "segment": np.broadcast_to(embedding.segment, embedding.scaled.shape),
            "sum": embedding.norm.input,
        }
    elif embedding.positions is not None:
        matrices["total"] = embedding.output
    return matrices


def _arithmetic(scene: StageScene, unit: int) -> Worked:
    embedding, position, d_model = scene.stack.embedding, scene.place.position, scene.config.d_model
    value = float(embedding.looked_up[position, unit])
    lines = [worked.Line(scene.say("worked.look_up"), "", Step(float, (value,)))]
    if scene.config.scale_embeddings:
        lines.append(worked.Line(f"× √{d_model}", "{} × {}", Step(operator.mul, (value, math.sqrt(d_model)))))
    if isinstance(embedding, SegmentedEmbeddingTrace):
        position_value = 0.0 if embedding.positions is None else float(embedding.positions[position, unit])
        total = Step(lambda *terms: sum(terms), (value, position_value, float(embedding.segment[unit])))
        lines.append(worked.Line(scene.say("worked.segment"), "{} + {} + {}", total))
    elif embedding.positions is not None:
        placed = Step(operator.add, (lines[-1].step.result, float(embedding.positions[position, unit])))
        lines.append(worked.Line(scene.say("worked.position"), "{} + {}", placed))
    digits = 2 if scene.config.scale_embeddings or scene.config.positions == "relative" else 3
    return worked.about_unit(scene, "dimension", unit, d_model, worked.written(lines, digits))


def motion(scene: StageScene) -> Iterator[Move]:
    for n, (position, row) in enumerate(carried.table_rows(scene).items()):
        yield Move(row, "arrives", [token_key(scene.token_row, position)], 0)
        yield Move(f"panel/0/row/{n}", "becomes", [row], 1)
    if terms := [f"panel/{n}" for n in range(len(_matrices(scene)) - 1)]:
        yield Move(f"panel/{len(terms)}", "merges", terms, 2, shares=[1] * len(terms))


SCREEN = ScreenSpec(
    part="sum",
    belongs=lambda _, stage: stage.kind == "embedding",
    place=places.on_example,
    picture=picture,
    formula=embedding_formula,
    motion=motion,
    strip=carried.through_embedding,
    pickers=pickers.following(),
    switches=switches.of_positions,
    prerendered=frozenset(),
    shows_flow=False,
)
