"""What the two screens of the residual sum share."""

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array
from explorer.lesson.navigation.stages import Stage
from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common.formulas import call, clauses, normed, vectors_shape
from explorer.model import Part
from explorer.model.description import Description


def has_sum(model: Description, stage: Stage) -> bool:
    """Whether the sum is shown at this stage. It follows the sublayer directly, wherever the norm stands."""
    return stage.kind in (("norm",) if model.norm_place == "after" else ("attention", "ffn"))


def summed(scene: StageScene) -> Float[Array, "3 d_model"]:
    """Return the followed token's input, its correction, and their sum."""
    step = scene.add_norm
    return np.stack([vectors[scene.place.position] for vectors in (step.input, step.correction, step.sum)])


def residual_formula(scene: StageScene) -> str:
    name = "FFN" if scene.stage.sublayer and not scene.stage.sublayer.attention else "Attention"
    kept = "" if scene.is_off(Part.RESIDUAL) else "x + "
    if scene.model.norm_place == "before":
        return clauses(kept + call(name, normed(scene, "x")), vectors_shape(scene))
    return clauses(normed(scene, kept + call(name, "x")), vectors_shape(scene))
