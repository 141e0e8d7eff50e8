"""The followed token's way through a stage. What one stop of the tour hands on, the next one takes in."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from explorer.arrays import Vector, Vectors, largest, softmax
from explorer.figures.base.drawing import STRIP_CELLS, Drawing
from explorer.figures.base.style import OUTPUT, shortened, window
from explorer.figures.diagrams.carried import Load, Step, carried_strip
from explorer.lesson.navigation import tour
from explorer.lesson.navigation.place import Place
from explorer.lesson.navigation.stages import sublayer_stages
from explorer.lesson.scene.keys import tensor_key, token_key
from explorer.lesson.scene.stage_scene import StageScene
from explorer.model import Part

LONGEST_LABEL = 12  # characters
SUMS = ("add", "triangle")  # screens of the residual sum
WHOLE_MODEL = ("flow", "layers", "recap")  # screens that show every stage at once


class Leg(NamedTuple):
    before: Load
    steps: Sequence[Step]
    after: Load
    passed: int = 0  # whole layers that came before


def strip(scene: StageScene) -> Drawing | None:
    if not (way := leg(scene)):
        return None
    token = scene.labels[scene.place.position]
    passed = ("in", "in_after_layer", "in_after_layers")[min(way.passed, 2)]
    passed = {"softmax": "in_logits", "next": "in_probabilities", "blank": "in_probabilities"}.get(
        scene.stage.kind, passed
    )
    caption = scene.say(f"carried.{passed}", token=shortened(token, LONGEST_LABEL), last=way.passed)
    before, after = way.before._replace(caption=caption), way.after._replace(caption=scene.say("carried.out"))
    return carried_strip(scene.display, before, way.steps, after)


def leg(scene: StageScene) -> Leg | None:
    """None where the whole model is shown, or every token alike."""
    if scene.part in (*WHOLE_MODEL, "kept", "numbers"):
        return None
    match scene.stage.kind:
        case "tokens":
            token = Load(
                scene.labels[scene.place.token],
                carried_key(token_key(scene.token_row, scene.place.token)),
                scene.colour,
            )
            return Leg(token, [_step(scene, "vocabulary")], _token_id(scene))
        case "embedding":
            return _embedding(scene)
        case "attention" | "ffn" | "norm":
            return _sublayer(scene)
        case "memory":
            return _rest_of_encoder(scene)
        case "linear" | "softmax" | "next" | "blank":
            return _output(scene)
    return None


def carried_key(key: str) -> str:
    """The picture above may draw the same vector."""
    return f"{key}/carried"


def table_rows(scene: StageScene) -> dict[int, str]:
    """By position, the keys of the embedding table's rows that the shown tokens pick."""
    shown = window(len(scene.labels), scene.place.position)
    return {n: carried_key(tensor_key(f"{scene.place.side}.embedding.looked_up", n)) for n in shown}


def stream_keys(scene: StageScene) -> list[str]:
    return [carried_key(tensor_key(path, scene.place.position)) for path, _ in _stream(scene)]


def _stream(scene: StageScene) -> Iterator[tuple[str, Vectors]]:
    """The vectors before the first sublayer, and after each one of each layer."""
    side = scene.place.side
    yield f"{side}.embedding.output", scene.stack.embedding.output
    for n, layer in enumerate(scene.stack.layers):
        for sublayer in scene.model.stack(side).sublayers:
            name = f"{sublayer.name}_norm"
            yield f"{side}.{n}.{name}.output", getattr(layer, name).output


def _embedding(scene: StageScene) -> Leg:
    vocabulary = scene.config.target_vocab if scene.place.in_decoder else scene.config.source_vocab
    keys = table_rows(scene)
    rows = {key: int(scene.ids[n]) / vocabulary for n, key in keys.items()}
    steps = [_step(scene, "table")._replace(rows=rows, picked=keys[scene.place.position])]
    if scene.stack.embedding.positions is not None:
        steps.append(_step(scene, "position"))
    if scene.model.stack(scene.place.side).embedding_norm and not scene.is_off(Part.LAYER_NORM):
        steps.append(_step(scene, "norm"))
    return Leg(_token_id(scene), steps, _vector(scene, *next(_stream(scene))))


def _sublayer(scene: StageScene) -> Leg:
    """The sublayer's own stage also shows the sum and the norm, where the tour has no stop for them."""
    sublayer, side, add_norm = scene.stage.sublayer, scene.place.side, scene.add_norm
    assert sublayer
    sublayers = scene.model.stack(side).sublayers
    number = scene.place.layer * len(sublayers) + sublayers.index(sublayer)
    x, result = (_vector(scene, *named) for named in list(_stream(scene))[number : number + 2])
    correction = _vector(scene, f"{scene.path}_norm.correction", add_norm.correction)

    own, norm_stage = sublayer_stages(side, sublayer)
    stops = {(stage.name, part) for stage, part in tour.route(scene.model)}
    norm_has_stop = any(name == norm_stage for name, _ in stops)
    connected, norm = not scene.is_off(Part.RESIDUAL), _step(scene, "norm")
    work = _step(scene, sublayer.attention or "ffn")
    norms = [] if scene.is_off(Part.LAYER_NORM) else [norm]
    adds = [Step("+", added=x)] if connected else []
    rejoins = [Step("+", rejoins=True)] if connected else []

    if scene.model.norm_place == "after":
        if scene.stage.kind == "norm":
            way = correction, adds + norms, result
        elif norm_has_stop:
            way = x, [work], correction
        else:
            both = [_step(scene, "add_norm")._replace(rejoins=True)]
            way = x, [work, *(both if rejoins and norms else rejoins + norms)], result
    else:
        normalised = _vector(scene, f"{scene.path}_norm.norm.output", add_norm.norm.output)
        start, steps = (normalised, [work]) if norm_has_stop else (x, [*norms, work])
        if scene.stage.kind == "norm":
            way = x, norms, normalised
        elif scene.part in SUMS:
            way = correction, adds, result
        elif any((own, part) in stops for part in SUMS):
            way = start, steps, correction
        else:
            way = start, steps + (adds if norm_has_stop else rejoins), result
    return Leg(*way, passed=scene.place.layer)


def _rest_of_encoder(scene: StageScene) -> Leg:
    """From the layer that the tour went through."""
    passed, layers = Place.of(scene.view, scene.run, "encoder", on_example=True).layer + 1, scene.place.layers
    left = ("no_layer", "layer", "layers")[min(layers - passed, 2)]
    steps = [Step(scene.say(f"carried.step.{left}", first=passed + 1, last=layers))]
    if scene.stack.final_norm and not scene.is_off(Part.LAYER_NORM):
        steps = [*steps[: layers - passed], _step(scene, "norm")]
    before = _vector(scene, *list(_stream(scene))[passed * len(scene.model.stack("encoder").sublayers)])
    return Leg(before, steps, _vector(scene, "encoder.output", scene.stack.output), passed)


def _output(scene: StageScene) -> Leg:
    step, all_logits = scene.place.step, scene.logits
    highest = largest(all_logits, STRIP_CELLS)

    def of_highest(name: str, values: Vector) -> Load:
        count = scene.say("carried.highest", shown=len(highest), count=f"{len(values):,}")
        return Load(values[highest].tolist(), carried_key(tensor_key(name, step)), OUTPUT, extent=count)

    logits, probabilities = (
        of_highest("logits", all_logits),
        of_highest("probabilities", softmax(all_logits)),
    )
    if scene.stage.kind == "linear":
        last = _vector(scene, f"{scene.place.side}.output", scene.stack.output)
        steps = [_step(scene, "transform")] * scene.model.output_transform + [_step(scene, "linear")]
        return Leg(last, steps, logits, scene.place.layers)
    if scene.stage.kind == "softmax":
        return Leg(logits, [_step(scene, "softmax")], probabilities)
    written = Load(scene.run.output_tokens[step], carried_key(token_key("written", step)), OUTPUT)
    return Leg(probabilities, [_step(scene, "choose")], written)


def _token_id(scene: StageScene) -> Load:
    name, position = "decoder_ids" if scene.place.in_decoder else "source_ids", scene.place.position
    label = scene.say("carried.id", id=int(scene.ids[position]))
    return Load(label, carried_key(tensor_key(name, position)), scene.colour)


def _vector(scene: StageScene, path: str, vectors: Vectors) -> Load:
    position, size = scene.place.position, vectors.shape[-1]
    count = scene.say(f"carried.{'first' if size > STRIP_CELLS else 'all'}", shown=STRIP_CELLS, count=size)
    key = carried_key(tensor_key(path, position))
    return Load(vectors[position, :STRIP_CELLS].tolist(), key, scene.colour, extent=count)


def _step(scene: StageScene, name: str) -> Step:
    return Step(scene.say(f"carried.step.{name}"))
