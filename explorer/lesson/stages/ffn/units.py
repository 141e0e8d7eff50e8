"""One token's way through the feed-forward network's units."""

from explorer.figures.base import tables
from explorer.figures.charts.network import Unit, Values, network
from explorer.lesson.navigation.links import links
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import ACTIVATIONS
from explorer.lesson.stages.common.motion import still
from explorer.lesson.stages.ffn.unit import ffn_formula, hidden_unit


def picture(scene: StageScene) -> Screen:
    ffn, position = scene.block.ffn, scene.place.position
    before, after = ffn.pre_activation[position], ffn.activated[position]
    unit = index(scene.view.tour.unit, len(before), int(before.argmax()))
    values = {"active": f"{int((before > 0).sum()):,}", "activation": ACTIVATIONS[scene.config.activation]}
    words = scene.voice.words("diagram.units", **values) | {"does": scene.voice.caption("does")}
    w_1, w_2 = (scene.linear(name).weight for name in ("w_1", "w_2"))
    chart = network(
        scene.display,
        Values(ffn.input[position], before, after, ffn.output[position]),
        Unit(unit, w_1[unit], w_2[:, unit]),
        scene.parameters.activation,
        links("unit", len(before)),
        words,
        scene.colour,
    )
    columns = {words["before"]: before, words["after"]: after}
    return scene.screen(
        values,
        chart=chart,
        table=lambda: tables.columns(range(1, len(before) + 1), columns),
        worked=hidden_unit(scene, unit),
    )


SCREEN = ScreenSpec(
    part="units",
    belongs=lambda _, stage: stage.kind == "ffn",
    place=places.on_example,
    picture=picture,
    formula=ffn_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
