"""A token's vector is its word's plus its position's."""

import math
import operator
from collections.abc import Iterator

import numpy as np

from explorer.analysis.arithmetic import Step
from explorer.arrays import Matrix, Vector
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import SENSES, shortened
from explorer.figures.charts.two_places import Curves, Sum, two_places
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Move, Screen, Worked
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches, worked
from explorer.lesson.stages.embedding.formulas import embedding_formula
from explorer.lesson.stages.embedding.positions import waves_at
from explorer.model.trace import SegmentedEmbeddingTrace

ROWS = 4  # dimensions
PLACES = 16  # positions under the curves
SAMPLES_PER_PLACE = 10
FAST_WAVES = 0.22  # the share of the dimensions whose waves visibly move within a sentence


def picture(scene: StageScene) -> Screen:
    matrices, here = _matrices(scene), scene.place.position
    stop = here - here % PLACES + PLACES
    stop = min(stop, scene.config.learned_positions or stop)
    places = range(max(0, stop - PLACES), stop)
    there, is_real = _other_place(scene, places)
    table = scene.parameters.positions(scene.place.side, places.stop) if "position" in matrices else None
    sums = [_terms(matrices, here, None if table is None else table[at]) for at in (here, there)]

    dimensions = _dimensions(scene, *sums)
    unit = index(scene.view.tour.unit, scene.config.d_model, dimensions[0])
    if unit not in dimensions:
        dimensions[-1] = unit
    rows = Axis(
        [scene.say("diagram.places.dimension", n=n + 1) for n in dimensions],
        links=[link(unit=n + 1) for n in dimensions],
        marked=dimensions.index(unit) if scene.view.tour.unit else None,
    )
    token = shortened(scene.labels[here], 9 if scene.labels[here].isascii() else 4)
    titled = [
        Sum(scene.say("diagram.places.at", token=token, n=at), at, colour, terms[dimensions])
        for at, colour, terms in zip((here, there), (scene.colour, SENSES[0]), sums, strict=True)
    ]
    curves = None if table is None else _curves(scene, table, places, dimensions)
    headings = [scene.say(f"diagram.places.{name}") for name in matrices]
    values = {"here": here, "there": there}
    return scene.screen(
        values,
        summary=scene.voice.caption("summary" if curves else "same", **values),
        hint=scene.voice.caption("twice" if is_real else "moved", **values),
        chosen=not scene.view.tour.unit,
        chart=two_places(scene.display, titled, rows, headings, curves),
        table=lambda: tables.stacked(
            {
                scene.say(f"label.{name}_vector"): tables.matrix(matrix, scene.labels)
                for name, matrix in matrices.items()
            }
        ),
        worked=_arithmetic(scene, unit),
    )


def _other_place(scene: StageScene, places: range) -> tuple[int, bool]:
    """Return a second position for the followed token, and whether the text really has it there."""
    here, ids = scene.place.position, scene.ids[: len(scene.labels)].tolist()
    again = [n for n in places[1:] if n != here and ids[n : n + 1] == [ids[here]]]
    if again:
        return again[0], True
    return next(n for n in (here - 5, here + 5, here + 1, here - 1) if n in places[1:]), False


def _terms(matrices: dict[str, Matrix], row: int, position: Vector | None) -> Matrix:
    """Return a column for each term and one for their sum, were this row's token given that position."""
    if position is None:
        return matrices["word"][row, :, None]
    terms = [position if name == "position" else matrix[row] for name, matrix in matrices.items()][:-1]
    return np.stack([*terms, sum(terms)], -1)


def _dimensions(scene: StageScene, here: Matrix, there: Matrix) -> list[int]:
    """Return dimensions in which the position matters most. No word or position that is shown reads 0."""
    d_model, both = scene.config.d_model, np.stack([here, there])
    rounded = both.round(2)
    adds_up = (abs(rounded[..., :-1].sum(-1) - rounded[..., -1]) < 0.005).all(0)
    smallest = abs(rounded[..., :2]).min((0, 2))
    merit = (
        (np.minimum(abs(here - there)[:, -1], 1) + np.minimum(smallest, 0.2))
        * np.where(adds_up, 1, 0.1)
        * (smallest > 0)
    )
    candidates = np.arange(d_model)
    if scene.model.positions == "sinusoidal" and FAST_WAVES * d_model >= 2 * ROWS:
        # Each sine beside the cosine of its speed, so that the rows go from a fast wave to a slow one.
        candidates = candidates.reshape(2, -1).T.flatten()[: int(FAST_WAVES * d_model)]
    return [int(band[merit[band].argmax()]) for band in np.array_split(candidates, min(ROWS, d_model))]


def _curves(scene: StageScene, table: Matrix, places: range, dimensions: list[int]) -> Curves:
    title = scene.voice.caption("curves")
    if scene.model.positions != "sinusoidal":
        return Curves(title, np.array(places), table[places][:, dimensions].T)
    between = np.linspace(places[0], places[-1], SAMPLES_PER_PLACE * (len(places) - 1) + 1)
    return Curves(title, between, waves_at(between, dimensions, scene.config.d_model))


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
    for position, row in carried.table_rows(scene).items():
        yield Move(row, "arrives", [token_key(scene.token_row, position)], 0)
    yield Move("panel/1", "becomes", ["panel/0"], 1)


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
