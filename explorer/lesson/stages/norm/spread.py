"""What the screens of normalisation share: a vector's mean and spread at each step."""

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, Vectors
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


def norm_formula(scene: StageScene) -> str:
    return clauses(norm_definition(scene), vectors_shape(scene))
