"""What the screens of normalisation share: a vector's mean and spread at each step."""

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, Vectors
from explorer.figures.base import tables
from explorer.figures.base.style import number
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common.formulas import clauses, norm_definition, vectors_shape
from explorer.lesson.wording.schemes import NORMS
from explorer.model.trace import NormTrace


def norm_steps_of(scene: StageScene, norm: NormTrace[Array]) -> dict[str, Vectors]:
    return {
        scene.say("diagram.norm.before"): norm.input,
        scene.say("diagram.norm.normalized"): norm.normalized,
        scene.say(f"norm.{scene.model.norm}.after"): norm.output,
    }


def spread_of(scene: StageScene, values: Float[Array, "*rows d_model"]) -> Float[Array, "*rows"]:
    """Return the deviation, or where no mean is subtracted, the root mean square."""
    centred = values - values.mean(-1, keepdims=True) if NORMS[scene.model.norm].centres else values
    return np.sqrt(np.square(centred).mean(-1))


def statistics_in_words(scene: StageScene, norm: NormTrace[Array]) -> str:
    vectors = [vectors[scene.place.position] for vectors in (norm.input, norm.normalized, norm.output)]
    means = " → ".join(number(float(vector.mean())) for vector in vectors)
    spreads = " → ".join(number(float(spread_of(scene, vector))) for vector in vectors)
    return scene.say(f"norm.{scene.model.norm}.through", means=means, spreads=spreads)


def norm_formula(scene: StageScene) -> str:
    return clauses(norm_definition(scene), vectors_shape(scene))


def statistics_table(scene: StageScene) -> tables.Table:
    """Return every token's mean and spread, after each step of the normalisation."""
    columns, count = {}, len(scene.labels)
    for name, vectors in norm_steps_of(scene, scene.add_norm.norm).items():
        if NORMS[scene.model.norm].centres:
            columns[f"{name}: {scene.say('label.mean')}"] = vectors[:count].mean(-1)
        columns[f"{name}: {scene.say(f'norm.{scene.model.norm}.spread')}"] = spread_of(scene, vectors[:count])
    return tables.columns(scene.labels, columns)
