"""The tokens whose embeddings are nearest to the followed one's."""

from functools import partial

from explorer.analysis.measures import nearest
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis
from explorer.figures.base.style import digits_to_tell_apart, number
from explorer.figures.charts.bars import Series, bars
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import clauses, shape
from explorer.lesson.stages.common.motion import still


def picture(scene: StageScene) -> Screen:
    checkpoint, place = scene.checkpoint, scene.place
    tokenizer, ids = checkpoint.tokenizer(place.side), scene.ids
    found = nearest(scene.parameters.embeddings(place.side), int(ids[place.position]), 8)
    labels, cosines = [tokenizer.spelling(token_id) for token_id, _ in found], [cosine for _, cosine in found]
    written = partial(number, digits=digits_to_tell_apart(cosines[:2]))
    series = Series(scene.say("label.similarity"), cosines, scene.colour, written)
    if found:
        summary = scene.voice.caption("summary", nearest=labels[0], cosine=written(cosines[0]))
    else:
        summary = scene.voice.caption("zeros")
    return scene.screen(
        {},
        summary=summary,
        chart=bars(scene.display, Axis(labels), series, axis_title=scene.say("label.similarity_to")),
        table=lambda: tables.columns(labels, {series.name: cosines}),
    )


def formula(scene: StageScene) -> str:
    cosine = r"\text{cos}(a, b) = \frac{a \cdot b}{\text{|}a\text{|} \, \text{|}b\text{|}}"
    return clauses(cosine, f"a, b {shape(scene.config.d_model)}")


SCREEN = ScreenSpec(
    part="neighbours",
    belongs=lambda _, stage: stage.kind == "embedding",
    place=places.on_example,
    picture=picture,
    formula=formula,
    motion=still,
    strip=carried.through_embedding,
    pickers=pickers.following(),
    switches=switches.of_positions,
    prerendered=frozenset(),
    shows_flow=False,
)
