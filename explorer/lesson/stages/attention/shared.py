"""Several heads share their keys and values."""

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import QUERY, window
from explorer.figures.diagrams.sharing import most_heads, shared_heads
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.screens import ScreenSpec
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.formulas import head_shapes
from explorer.lesson.stages.common import carried, pickers, places, switches
from explorer.lesson.stages.common.formulas import clauses
from explorer.lesson.stages.common.motion import still


def picture(scene: StageScene) -> Screen:
    position, model, head = scene.place.position, scene.model, scene.place.head
    group = model.heads // model.key_value_heads
    queries, keys, values = (
        vectors[:, position]
        for vectors in (scene.attention.queries, scene.attention.keys, scene.attention.values)
    )
    heads = [Chip(str(n + 1), QUERY, marked=n == head, link=link(head=n + 1)) for n in range(model.heads)]
    first = head - head % group
    groups = window(model.key_value_heads, head // group, max(1, most_heads(scene.display) // group))
    shown = slice(groups.start * group, groups.stop * group)
    facts = {
        "groups": model.key_value_heads,
        "group": group,
        "first": first + 1,
        "last": first + group,
    }
    drawn = {"from": shown.start + 1, "to": shown.stop}
    words, names = scene.voice.words("diagram.shared", **facts), scene.numbered("head", model.heads).labels
    return scene.screen(
        facts,
        aside=scene.voice.caption("windowed", **drawn) if len(groups) < model.key_value_heads else "",
        drawing=shared_heads(
            scene.display, heads[shown], queries[shown], keys[shown][::group], values[shown][::group], words
        ),
        table=lambda: tables.stacked(
            {
                letter: tables.matrix(one, names)
                for letter, one in zip("QKV", (queries, keys, values), strict=True)
            }
        ),
    )


def formula(scene: StageScene) -> str:
    config, (q, k) = scene.config, head_shapes(scene)
    return clauses(rf"Q \; {config.heads} \times {q}", rf"K, V \; {scene.model.key_value_heads} \times {k}")


SCREEN = ScreenSpec(
    part="shared",
    belongs=lambda model, stage: stage.is_self_attention and model.key_value_heads < model.heads,
    place=places.on_example,
    picture=picture,
    formula=formula,
    motion=still,
    strip=carried.through_sublayer,
    pickers=pickers.following("layer", "head"),
    switches=switches.of_sublayer,
    prerendered=frozenset(),
    shows_flow=False,
)
