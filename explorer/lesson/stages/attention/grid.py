"""Every head of every layer."""

import numpy as np

from explorer.analysis.measures import attentions, entropy
from explorer.figures.base import tables
from explorer.figures.base.style import window
from explorer.figures.charts.multiples import tiled
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import attention_formula
from explorer.lesson.stages.attention.selection import Selection, on_diagonal
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.motion import still

GRID_LAYERS = 6  # at a time, in a deep model
NAMED_HEADS = 8  # more have room only for their numbers


def picture(scene: StageScene) -> Screen:
    selection = on_diagonal(Selection.of(scene, 14))
    layers = attentions(scene.trace, scene.stage.attention)
    down, across = (
        scene.numbered("layer", len(layers), scene.place.layer),
        scene.numbered("head", scene.config.heads, scene.place.head),
    )
    shown = window(
        len(layers), scene.place.layer, GRID_LAYERS if len(layers) > 2 * GRID_LAYERS else len(layers)
    )
    short = across._replace(
        labels=[str(n + 1) for n in range(scene.config.heads)], title=scene.say("ui.head")
    )
    drawn = across if scene.config.heads <= NAMED_HEADS else short
    if len(selection.columns) < len(selection.all_keys.labels):
        drawn = drawn._replace(title=" · ".join(filter(None, (drawn.title, selection.keys.title))))
    matrices = np.stack([selection.weights(layers[n]) for n in shown])
    chart = tiled(scene.display, matrices, down.within(shown), drawn, selection.scale)
    spread = np.stack([entropy(layers[n].weights[:, : len(scene.labels)]).mean(-1) for n in shown])
    layer, head = divmod(int(spread.argmin()), scene.config.heads)
    is_deep = len(shown) < len(layers)
    values = {"sharp_layer": shown[layer] + 1, "sharp_head": head + 1, "count": spread.size}
    case = "alone" if spread.size == 1 else "summary" if selection.is_whole else "windowed"
    return scene.screen(
        values,
        summary=scene.voice.caption(case, **values),
        title=scene.voice.caption(
            "some_layers" if is_deep else "title", first=shown.start + 1, last=shown.stop
        ),
        aside=scene.voice.caption("deep") if is_deep else "",
        chart=chart,
        table=lambda: tables.stacked(
            {
                (layer_name, head_name): tables.matrix(
                    weights, selection.all_queries.labels, selection.all_keys.labels
                )
                for layer_name, attention in zip(down.labels, layers, strict=True)
                for head_name, weights in zip(across.labels, attention.weights, strict=True)
            }
        ),
    )


SCREEN = ScreenSpec(
    part="grid",
    belongs=lambda _, stage: stage.kind == "attention",
    place=places.on_example,
    picture=picture,
    formula=attention_formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
