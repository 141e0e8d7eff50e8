"""Several heads: where each looks, what one a layer can do, and what is lost when each in turn is removed."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from explorer.analysis.ablation import probability_lost, token_limit
from explorer.analysis.measures import input_attention
from explorer.arrays import Array, Matrix, softmax
from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.figures.base import tables
from explorer.figures.base.chart import Axis, Chart
from explorer.figures.base.style import DECODER, ENCODER, INK, OUTPUT, number, percent, window
from explorer.figures.charts.bars import Series, bars
from explorer.figures.charts.heatmaps import Scale, heatmap
from explorer.inference import switches
from explorer.inference.any_shape import AnyRun
from explorer.lesson.experiments.common.pictures import (
    by_head,
    grid_page,
    head_grid,
    head_layers,
    is_removed,
    named_token,
    output_row,
)
from explorer.lesson.experiments.common.record import Experiment, Finding, Positions
from explorer.lesson.experiments.common.runs import logits_along, rerun, walk_link
from explorer.lesson.navigation.links import link
from explorer.lesson.navigation.view import index
from explorer.lesson.scene.scene import Scene
from explorer.lesson.scene.screen import Screen
from explorer.lesson.wording.guessing import Guesses
from explorer.lesson.wording.names import part_name
from explorer.model import Head

IDLE = 1  # percentage points; a head that costs less hardly matters
MUCH = 3
KEYS = 12
NUMBERS_ON_A_PHONE = 8  # more columns have no room for them
NAMED_HEADS = 4
SHOWN_STEPS = 7


def show_looks(scene: Scene) -> Screen:
    """Return the screen on one token's row of self-attention, in every head of one layer."""
    tokens, place = scene.run.source_tokens, scene.place
    token, colour = min(place.token, len(tokens) - 1), DECODER if place.in_decoder else ENCODER
    weights, shown = _rows(scene)[place.layer, :, token], window(len(tokens), token, KEYS)
    favourites = _favourites(weights)
    heads = Axis(scene.numbered("head", len(weights)).labels)
    from_each = [link(layer=place.layer + 1, token=n + 1) for n in range(len(tokens))]
    keys = Axis(tokens, scene.say("experiment.heads.looks.keys"), colour, from_each)
    chart, scale = Chart(scene.display), Scale(colour, scene.say("label.weight"))
    panel = chart.panel(title=scene.say("experiment.heads.looks.panel", token=tokens[token]))
    digits = None if scene.display.narrow and len(shown) > NUMBERS_ON_A_PHONE else 2
    heatmap(panel, weights[:, shown], heads, keys.within(shown), scale, digits=digits)
    for head, key in favourites.items():
        if key in shown:
            x = key - shown.start
            panel.shape("rect", (x - 0.5, x + 0.5), (head - 0.5, head + 0.5), INK, 3)

    named = [
        scene.say("experiment.heads.looks.one", n=head + 1, key=named_token(scene, tokens, key, shown))
        for head, key in list(favourites.items())[:NAMED_HEADS]
    ]
    case = {0: "all_off", 1: "alike"}.get(len(set(favourites.values())), "apart")
    return scene.screen(
        {},
        chart=chart,
        summary=scene.say(f"experiment.heads.looks.{case}", named=scene.say("change.separator").join(named)),
        note=scene.voice.caption("note") if case == "apart" else "",
        aside=scene.say("experiments.removed") if len(favourites) < len(weights) else "",
        table=lambda: tables.matrix(weights, heads.labels, tokens),
    )


def _rows(scene: Scene) -> Float[Array, "layer head token token"]:
    """Return the input's self-attention in every layer and head. A head that is off is all NaN."""
    weights = input_attention(scene.run)
    for head in scene.run.settings.off:
        if isinstance(head, Head) and head.kind == scene.place.side:
            weights[head.layer, head.number] = np.nan
    return weights


def _favourites(weights: Matrix) -> dict[int, int]:
    """Return the key that each head looks at most."""
    return {
        head: int(np.nan_to_num(row).argmax()) for head, row in enumerate(weights) if not np.isnan(row).all()
    }


def _most_varied(scene: Scene) -> Positions:
    """Return the row whose heads put the most weight on different words."""
    view, tokens, layers = scene.view, scene.run.source_tokens, scene.place.layers
    rows = _rows(scene)

    def variety(at: tuple[int, int]) -> tuple[bool, float]:
        layer, token = at
        weights, near = rows[layer, :, token], window(len(tokens), token, KEYS)
        words = {key for key in _favourites(weights).values() if key != token and tokens[key].isalnum()}
        strongest = np.nan_to_num(weights).max(0).tolist()
        # The root makes two moderate weights count for more than one large one.
        return tokens[token].isalnum(), sum(strongest[key] ** 0.5 for key in words if key in near)

    layer_choices = [index(view.layer, layers)] if view.layer else range(layers)
    token_choices = [index(view.token, len(tokens))] if view.token else range(min(len(tokens), 2 * KEYS))
    layer, token = max(((one, other) for one in layer_choices for other in token_choices), key=variety)
    return Positions(layer=layer + 1, token=token + 1)


def show_one_a_layer(scene: Scene) -> Screen:
    """Return the screen on which each layer keeps only the head whose removal would cost the most."""
    run, cost = scene.run, _points_lost(scene)
    kept = {(head.kind, head.layer): head for head in sorted(cost, key=cost.__getitem__)}
    off, ids = frozenset(cost.keys() - kept.values()), run.output_ids
    alone = rerun(scene, off=off)
    shares = {
        "every": run.output_probabilities,
        "one": softmax(logits_along(scene, ids, off=off))[range(len(ids)), ids],
    }
    means = {name: percent(float(one.mean())) for name, one in shares.items()}
    names = {
        name: scene.say(f"experiment.heads.alone.{name}", count=len(heads), mean=means[name])
        for name, heads in (("every", cost), ("one", kept))
    }
    shown = window(run.steps, int((shares["every"] - shares["one"]).argmax()), SHOWN_STEPS)
    series = [
        Series(names[name], shares[name][shown].tolist(), colour, percent, (0, 1))
        for name, colour in (("every", OUTPUT), ("one", DECODER))
    ]
    rows = Axis(run.output_tokens, scene.say("experiment.heads.alone.rows")).within(shown)
    caption = scene.say("experiment.heads.alone.output")
    case = "same" if alone.output_ids == ids else "changed"
    return scene.screen(
        {},
        chart=bars(scene.display, rows, *series),
        drawing=output_row(scene, caption, alone, run, walk_link(scene, alone)),
        summary=scene.say(f"experiment.heads.alone.{case}", before=means["every"], after=means["one"]),
        table=lambda: tables.columns(run.output_tokens, {names[name]: one for name, one in shares.items()}),
    )


def show(scene: Scene) -> Finding:
    exact, off = _points_lost(scene), scene.run.settings.off
    lost = {head: round(points, 1) for head, points in exact.items()}  # counted as they are written
    matrix = by_head(scene, exact)
    most = max(exact, key=exact.__getitem__, default=None)
    page, pages = grid_page(scene, most)
    chart = head_grid(
        scene,
        matrix,
        Scale.around(DECODER, scene.say("experiment.heads.lost"), matrix),
        links={head: link(off=switches.written(off ^ {head})) for head in scene.model.all_heads},
        texts={head: number(points, 1) for head, points in lost.items()},
        page=page,
    )

    idle = sum(points < IDLE for points in lost.values())
    if most is None or idle == len(lost):
        summary, outcome = scene.say("experiment.heads.none", least=IDLE), None
    else:
        name, cost = part_name(scene.voice.lang, most, scene.task.worded_as), number(lost[most], 1)
        summary = scene.say(
            "experiment.heads.most", most=name, lost=cost, idle=idle, count=len(lost), least=IDLE
        )
        outcome = "few" if lost[most] >= MUCH and 2 * idle >= len(lost) else None
    scored = _affordable(scene).steps
    cut = [scene.say("experiment.heads.cut", count=scored)] * (scored < scene.run.steps)
    screen = scene.screen(
        {},
        chart=chart,
        summary=summary,
        aside=" ".join([scene.say("experiments.removed")] * bool(np.isnan(matrix).any()) + cut),
        controls=pages,
        table=lambda: tables.matrix(matrix, head_layers(scene)),
    )
    return Finding(screen, outcome)


def _affordable(scene: Scene) -> AnyRun:
    """Return the run, cut short if it is too long to be scored once for each head."""
    run = scene.run
    room = token_limit(run.checkpoint) - len(run.source_ids)
    if run.first_side != "decoder" or not 0 < room < run.steps:
        return run
    return scene.engine.run(run.checkpoint, run.source_text, replace(run.settings, max_tokens=room))


def _why_not(checkpoint: Checkpoint) -> Problem | None:
    is_too_long = len(checkpoint.source.encode("")) + 2 > token_limit(checkpoint)
    return Problem("template_too_long") if is_too_long else None


def _points_lost(scene: Scene) -> dict[Head, float]:
    """Return the percentage points that the output loses without each head that is on."""
    run = _affordable(scene)
    key = probability_lost, run.request
    measured = scene.engine.compute(key, lambda: probability_lost(run), len(scene.model.all_heads) * run.cost)
    return {head: 100 * share for head, share in measured.items() if not is_removed(scene, head)}


EXPERIMENT = Experiment(
    name="heads",
    order=50,
    show=show,
    guesses=Guesses(("few", "all", "equal"), usual="few"),
    stages=("encoder-attention",),
    stages_alone=("masked-attention",),
    requires=_why_not,
    prefaces=(
        Experiment(
            name="heads.looks",
            order=1,
            show=show_looks,
            in_first_stack=True,
            pickers=frozenset({"layer", "token"}),
            opens_at=_most_varied,
        ),
        Experiment(name="heads.alone", order=2, show=show_one_a_layer, requires=_why_not),
    ),
)
