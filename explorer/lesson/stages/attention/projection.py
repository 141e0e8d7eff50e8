"""The followed token's query and key, before they are turned or normalised."""

from explorer.arrays import Array, Vector
from explorer.lesson.scene.stage_scene import StageScene
from explorer.model.trace import NormTrace


def projected(scene: StageScene, letter: str) -> Vector:
    """The followed token's query or key in the chosen head, as its matrix makes it."""
    linear = scene.linear(f"w_{letter.lower()}")
    return linear(scene.sublayer_input[scene.place.position])[head_part(scene, letter)]


def normalised(scene: StageScene, letter: str) -> NormTrace[Array]:
    """That query's or key's way through its own norm, in a model that has one."""
    path = f"{scene.module_path}.{letter.lower()}_norm"
    return scene.parameters.normalise(path, projected(scene, letter), scene.run.changes)


def head_part(scene: StageScene, letter: str) -> slice:
    """The chosen head's share of a matrix's outputs. Several heads may have the same keys and values."""
    model, d_head = scene.model, scene.config.d_head
    number = scene.place.head if letter == "Q" else scene.place.head * model.key_value_heads // model.heads
    return slice(number * d_head, (number + 1) * d_head)
