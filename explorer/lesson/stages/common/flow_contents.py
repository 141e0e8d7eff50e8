"""What the flow shows of a run. The description names the parts, and the trace gives their values."""

from collections.abc import Sequence

import numpy as np

from explorer.analysis.measures import attentions
from explorer.arrays import Array, largest, softmax
from explorer.figures.base import tables
from explorer.figures.base.drawing import Chip, Words
from explorer.figures.base.style import DECODER, ENCODER, OUTPUT
from explorer.figures.flow import Candidate, Choice, Door, Flow, Layer, Stack, Sublayer
from explorer.inference.any_shape import AnyRun
from explorer.inference.runs import Run
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.example_picker import source_worth
from explorer.lesson.navigation.links import link, links
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.stages import (
    EMBEDDING_STAGES,
    StageName,
    stages_of,
    sublayer_stages,
)
from explorer.lesson.scene import origins
from explorer.lesson.scene.keys import tensor_key, token_key
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common.candidates import labels_of
from explorer.model import Head, Part, description
from explorer.model.description import StackDescription
from explorer.model.trace import AnyTrace, BlockTrace, stack_in

CANDIDATES = 4
MOST_OF_ANSWER = 3  # tokens that keep their label in a crowded passage
ROOM_AHEAD = 4  # lanes; room for a whole continuation would leave the picture half empty
MOST_OPEN_LAYERS, MOST_OPEN_ON_A_PHONE = 6, 3  # in one picture, shared among its stacks


def folds(scene: StageScene, stacks: Sequence[StackDescription]) -> bool:
    """Whether a picture of these stacks has room for only the chosen layer of each."""
    most = MOST_OPEN_ON_A_PHONE if scene.display.narrow else MOST_OPEN_LAYERS
    return max(stack.layers for stack in stacks) > most // len(stacks)


def whole(scene: StageScene, words: Words) -> Flow:
    trace, is_folded = scene.run.trace_at(scene.place.step), folds(scene, scene.model.stacks)
    stacks = [_stack(scene, trace, described, is_folded) for described in scene.model.stacks]
    return Flow(stacks, _choice(scene, trace, stacks[-1]), words)


def one_stack(scene: StageScene, words: Words) -> Flow:
    described = scene.model.stack(scene.stage.side)
    return Flow([_stack(scene, scene.trace, described, folds(scene, [described]))], None, words)


def table(scene: StageScene, flow: Flow) -> tables.Table:
    """Return a table of each open layer's attention, and then of the candidates' probabilities."""
    tokens = [[chip.label for chip in stack.tokens] for stack in flow.stacks]
    columns = [label for labels in tokens for label in labels]
    columns += [scene.say("label.probability")] if flow.choice else []

    def placed(values: Array, rows: list[str], start: int) -> tables.Table:
        margins = start, len(columns) - start - values.shape[1]
        return tables.matrix(np.pad(values, ((0, 0), margins), constant_values=np.nan), rows, columns)

    named = {}
    for n, stack in enumerate(flow.stacks):
        for sublayer in (one for layer in stack.layers for one in layer.sublayers):
            if sublayer.weights is not None:
                start = len(tokens[0]) if n and sublayer.kind == "self_attention" else 0
                named[sublayer.door.label] = placed(sublayer.weights, tokens[n], start)
    if choice := flow.choice:
        shares = np.array([[one.probability] for one in choice.candidates], dtype=np.float64)
        named[choice.door.label] = placed(shares, [one.label for one in choice.candidates], len(columns) - 1)
    return tables.stacked(named) if named else tables.columns([], {})


def _stack(scene: StageScene, trace: AnyTrace[Array], described: StackDescription, is_folded: bool) -> Stack:
    run, place, side = scene.run, scene.place, described.side
    writes, reads_text, traced = side == "decoder", side == run.first_side, stack_in(trace, side)
    count = len(traced.output)
    if writes and not scene.is_off(Part.FUTURE_MASK):  # later rows change nothing here
        count = place.row + 1
    labels = run.tokens(side)[: max(count, run.rows[-1] + 1) if writes else None]
    chooses = side == run.last_side and scene.spec.shows_flow
    followed, colour = place.row if chooses else place.token, DECODER if writes else ENCODER
    inks = origins.colours(run) if reads_text else [colour] * count
    picks = links("token" if reads_text else "step", count)
    embedding = EMBEDDING_STAGES[side]
    entrance = _door(scene, "tokens") if reads_text else _door(scene, embedding, "shift")

    layers, chosen = [], Place.of(scene.view, run, side, on_example=True).layer
    for n, block in enumerate(traced.layers):
        name = scene.say("label.layer_n", n=n + 1)
        if not is_folded or n == chosen:
            sublayers = [_sublayer(scene, described, one, block, n, count) for one in described.sublayers]
            layers.append(Layer(name, sublayers[0].door, sublayers, block.output))
        else:
            layers.append(Layer(str(n + 1), Door(link(layer=n + 1), name), (), block.output))
    return Stack(
        title=scene.say(f"map.{side}"),
        does=scene.say(f"flow.does.{side}"),
        colour=colour,
        tokens=[
            Chip(
                label,
                inks[n],
                link=f"{entrance.link}&{pick}",
                key=token_key("read" if writes else "source", n),
            )
            for n, (label, pick) in enumerate(zip(labels, picks, strict=False))
        ],
        picks=picks,
        followed=followed,
        embedding=traced.embedding.output,
        layers=layers,
        output=traced.output,
        doors=(entrance, _door(scene, embedding), _door(scene, "linear" if writes else "encoder-output")),
        output_keys=[tensor_key(f"{side}.output", n) for n in range(count)],
        to_come=labels[count:][: ROOM_AHEAD - count % ROOM_AHEAD if reads_text else None],
        notable=[*_read_for_the_answer(run), *_notable(layers, followed, source_worth(run)[:count])]
        if reads_text
        else range(followed, -1, -1),
        at_once=reads_text and (place.step == 0 or not writes or scene.is_off(Part.FUTURE_MASK)),
        groups={origins.COLOURS[one]: scene.say(f"label.{one}_line") for one in origins.FIELDS}
        if reads_text and origins.asked(run)
        else {},
        reads_source=any(one.attention == "cross" for one in described.sublayers),
    )


def _sublayer(
    scene: StageScene,
    stack: StackDescription,
    described: description.Sublayer,
    block: BlockTrace[Array],
    layer: int,
    count: int,
) -> Sublayer:
    """Return a sublayer, whose attention is the mean of the heads that are on, for `count` tokens."""
    kind, (stage, _) = described.name, sublayer_stages(stack.side, described)
    door, name = _door(scene, stage, layer=layer), scene.say(f"flow.sublayer.{kind}")
    if described.attention is None:
        return Sublayer(kind, name, door, is_off=scene.is_off(Part.FFN))
    heads = [n for n in range(scene.config.heads) if not scene.is_off(Head(described.attention, layer, n))]
    is_cross = described.attention == "cross"
    if not heads or (is_cross and scene.is_off(Part.CROSS_ATTENTION)):
        return Sublayer(kind, name, door, is_off=True)
    weights = getattr(block, kind).weights[heads, :count, : None if is_cross else count]
    return Sublayer(kind, name, door, weights.mean(0))


def _read_for_the_answer(run: AnyRun) -> list[int]:
    """Return the tokens on which the last layer draws most for an answer's first steps."""
    if not (isinstance(run, Run) and origins.asked(run)):
        return []
    weights = attentions(run.trace, "cross")[-1].weights.mean(0)
    return weights[: min(run.steps - 1, MOST_OF_ANSWER)].argmax(-1).tolist()


def _notable(layers: list[Layer], query: int, worth: list[float]) -> list[int]:
    """Return the tokens to label: where each layer's widest ribbon starts, then the content words."""
    rows = [one.weights[query] for layer in layers for one in layer.sublayers if one.weights is not None]
    weights = np.stack(rows).max(0).tolist() if rows else [0] * len(worth)
    words = sorted(range(len(worth)), key=lambda n: (worth[n], weights[n]), reverse=True)
    return [*(int(row.argmax()) for row in rows), *words]


def _choice(scene: StageScene, trace: AnyTrace[Array], stack: Stack) -> Choice:
    run, step = scene.run, scene.place.step
    probabilities, winner = softmax(trace.logits[scene.place.row].astype(float)), run.output_ids[step]
    ids = largest(probabilities, CANDIDATES)
    if winner not in ids:  # it was given, or drawn by chance
        ids[-1] = winner
    label, labels = run.output_tokens[step], labels_of(scene, ids)
    candidates = [
        Candidate(name, float(probabilities[n]), n == winner) for name, n in zip(labels, ids, strict=True)
    ]
    last: StageName = "next-token" if run.last_side == "decoder" else "filled-blank"
    onward = _door(scene, last)
    joins = Chip(label, OUTPUT, dashed=True, link=onward.link, key=token_key("read", scene.place.row + 1))
    return Choice(
        title=scene.say(f"map.{last}"),
        candidates=candidates,
        door=_door(scene, "softmax"),
        winner=onward,
        winner_key=token_key("written", step),
        joins=joins if stack.to_come else None,
    )


def _door(scene: StageScene, name: StageName, part: str | None = None, layer: int | None = None) -> Door:
    """Return the link from a part of the picture to its stage, at the step that the picture shows."""
    stage = stages_of(scene.model)[name]
    if stage.side == scene.run.last_side:
        go = link(stage=name, part=part, step=scene.place.step + 1, focus=None)
    else:
        go = tour.jump(scene, stage, part)
    label = scene.say(f"part.{part}" if part else f"stage.{name}")
    if layer is None:
        return Door(go, label)
    return Door(f"{go}&{link(layer=layer + 1)}", f"{label} · {scene.say('label.layer_n', n=layer + 1)}")
