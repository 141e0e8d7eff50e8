"""How one query's matches with the keys become weights."""

from collections.abc import Iterator

from explorer.arrays import Array, largest
from explorer.figures.base import tables
from explorer.figures.base.style import GREY, KEY
from explorer.figures.charts.bars import Series, bar_panels, span_of
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Move, Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection
from explorer.lesson.stages.common import carried, pickers, places, switches

MOST_KEYS = 14


def picture(scene: StageScene) -> Screen:
    selection = Selection.of(scene)
    keys, shown, steps = selection.all_keys, _shown_keys(selection), _steps(scene)
    if len(shown) < len(keys.labels):
        keys = keys.only(shown)._replace(
            title=scene.say("label.top_keys", shown=len(shown), count=len(keys.labels))
        )
    rows = {
        name: matrix[scene.place.head, selection.query, : len(selection.all_keys.labels)]
        for name, matrix in steps.items()
    }

    products, *scaled, weights = (Series(name, values[shown].tolist(), GREY) for name, values in rows.items())
    span = span_of(
        *(one.values for one in (products, *scaled))
    )  # one scale, so that the division can be seen
    series = (
        products._replace(colour=KEY, span=span),
        *(one._replace(span=span) for one in scaled),
        weights._replace(colour=scene.colour, span=(0, 1)),
    )
    return scene.screen(
        selection.facts,
        chart=bar_panels(scene.display, keys, *series),
        table=lambda: tables.columns(selection.all_keys.labels, rows),
        worked=selection.worked(),
    )


def _shown_keys(selection: Selection) -> list[int]:
    count = len(selection.all_keys.labels)
    row = selection.attention.masked_scores[selection.scene.place.head, selection.query, :count]
    return sorted({*largest(row, min(MOST_KEYS, count)), selection.key})


def _steps(scene: StageScene) -> dict[str, Array]:
    """Return each panel's numbers, by its title."""
    attention = scene.attention
    steps = {"① q · k": attention.products}
    if attention.divisor != 1 or attention.position_bias is not None:
        steps[f"② ÷ √{scene.config.d_head}" if attention.divisor != 1 else "② + B"] = attention.masked_scores
    steps[f"{'①②③'[len(steps)]} softmax"] = attention.weights
    return steps


def motion(scene: StageScene) -> Iterator[Move]:
    for panel in range(1, len(_steps(scene))):
        for n in range(len(_shown_keys(Selection.of(scene)))):
            yield Move(f"panel/{panel}/row/{n}", "becomes", [f"panel/{panel - 1}/row/{n}"], panel)


SCREEN = ScreenSpec(
    part="scores",
    belongs=lambda _, stage: stage.kind == "attention",
    place=places.on_example,
    picture=picture,
    formula=attention_formula,
    motion=motion,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
