"""What later decoders add to attention: rotary positions, shared keys and values, and keeping them."""

import math

import numpy as np

from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip
from explorer.figures.base.style import QUERY, window
from explorer.figures.diagrams import kv_cache
from explorer.figures.diagrams.sharing import most_heads, shared_heads
from explorer.figures.diagrams.slowing import turn_lengths
from explorer.figures.diagrams.turning import Pair, dials
from explorer.lesson.navigation.links import link, links
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.keys import token_key
from explorer.lesson.scene.screen import Screen
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.attention.qkv import normalised, projected
from explorer.lesson.stages.common import worked
from explorer.model import Part
from explorer.model.interventions import POSITIONS

DRAWN_PAIRS = (0, 3, 8)  # fast, slower and slow


def turning(scene: StageScene) -> Screen:
    position, head, half = scene.place.position, scene.place.head, scene.config.d_head // 2
    before = (normalised(scene, "Q").output if scene.model.qk_norm else projected(scene, "Q")).tolist()
    after = scene.attention.queries[head, position].tolist()
    steps = 0 if scene.is_off(POSITIONS[scene.place.side]) else position
    angles = {
        n: steps * speed
        for n, speed in enumerate(scene.parameters.rotary_speeds().tolist())
        if n in DRAWN_PAIRS
    }
    pairs = [
        Pair(
            scene.say("diagram.turning.pair", first=n + 1, second=n + half + 1),
            complex(before[n], before[n + half]),
            complex(after[n], after[n + half]),
            angle,
            _in_turns(scene, angle),
        )
        for n, angle in angles.items()
    ]
    words = {name: scene.say(f"diagram.turning.{name}") for name in ("before", "after")}
    return scene.screen(
        {"position": position, "fast": pairs[0].turned, "slow": pairs[-1].turned, "pairs": half},
        drawing=dials(scene.display, pairs, words),
        table=lambda: tables.columns(
            range(1, 2 * half + 1), {words["before"]: before, words["after"]: after}
        ),
    )


def _in_turns(scene: StageScene, angle: float) -> str:
    turns, rest = divmod(round(math.degrees(angle)), 360)
    return scene.say("diagram.turning.turns", turns=turns, rest=rest) if turns else f"{rest}°"


def slowing(scene: StageScene) -> Screen:
    """The view's `unit` is a pair."""
    scaling = scene.config.rotary_scaling
    assert scaling
    unslowed, speed_shares = scene.parameters.rotary_slowing()
    lengths, shares = (math.tau / unslowed).tolist(), speed_shares.tolist()
    slowed = [length / share for length, share in zip(lengths, shares, strict=True)]
    kept = shares.count(1)
    between = sum(1 / scaling.factor < share < 1 for share in shares)
    facts = {
        "length": f"{scaling.original_length:,}",
        "factor": f"{scaling.factor:g}",
        "pairs": len(shares),
        "kept": kept,
        "between": between,
        "slowed": len(shares) - kept - between,
    }
    words = scene.voice.words("diagram.slowing", **facts)
    pair = index(scene.view.tour.unit, len(shares), kept)  # the first that is slowed
    marked = pair if scene.view.tour.unit else None
    return scene.screen(
        facts,
        drawing=turn_lengths(
            scene.display, lengths, slowed, scaling.original_length, links("unit", len(shares)), marked, words
        ),
        table=lambda: tables.columns(
            range(1, len(shares) + 1),
            {words["plain"]: lengths, words["share"]: shares, words["after"]: slowed},
        ),
        worked=worked.speed_share(scene, scaling, pair, lengths[pair]),
    )


def shared(scene: StageScene) -> Screen:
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


def kept_rows(scene: StageScene) -> Screen:
    """At the first step every row is new. So it is without the mask, where no row can be kept."""
    place, count = scene.place, len(scene.labels)
    attention, shown = scene.block.self_attention, slice(max(0, count - kv_cache.MOST_ROWS), count)
    keeps = place.step > 0 and not scene.is_off(Part.FUTURE_MASK)
    chips = [
        Chip(label, colour, key=token_key("read", n))
        for n, (label, colour) in enumerate(zip(scene.labels, scene.label_colours, strict=True))
    ][shown]
    hidden = np.isinf(attention.masked_scores[place.head, shown, shown])
    rows = kv_cache.Rows(
        chips,
        attention.keys[place.head, shown],
        attention.values[place.head, shown],
        np.where(hidden, math.nan, attention.weights[place.head, shown, shown]),
        len(chips) - 1 if keeps else 0,
    )
    words = scene.voice.words("diagram.kept")
    values = {"count": count, "earlier": count - 1, "shown": len(chips)}
    return scene.screen(
        values,
        summary=scene.voice.caption("summary" if keeps else "at_once", **values),
        aside=scene.voice.caption("windowed", **values) if shown.start else "",
        drawing=kv_cache.kept_and_new(
            scene.display, rows, words if keeps else words | {"new": words["at_once"]}
        ),
        table=lambda: tables.matrix(attention.weights[place.head], scene.labels, scene.labels),
    )
