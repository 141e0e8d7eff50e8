"""The formulas that several of the embedding's screens show."""

from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common.formulas import clauses, normed, shape, vectors_shape
from explorer.lesson.wording.schemes import POSITION_TERMS


def embedding_formula(scene: StageScene) -> str:
    d_model, embedding = scene.config.d_model, r"\text{Embedding}(\text{id})"
    total = embedding + rf" \times \sqrt{{{d_model}}}" * scene.config.scale_embeddings
    if scene.stack.embedding.positions is not None:
        total += rf" + \allowbreak {POSITION_TERMS[scene.model.positions]}"
    if scene.config.segments:
        total = normed(scene, rf"{total} + \text{{Segment}}")
    return clauses(f"x = {total}", vectors_shape(scene))


def position_formula(scene: StageScene) -> str:
    d_model = scene.config.d_model
    if scene.model.positions == "learned":
        table = shape(scene.config.learned_positions, d_model)
        return clauses(r"\text{Position}(\text{pos}) = P_\text{pos}", f"P {table}")
    angle = rf"\text{{pos}} / 10000^{{2i/{d_model}}}"
    return clauses(
        rf"\text{{PE}}(\text{{pos}}, i) = \text{{sin}}({angle})",
        rf"\text{{PE}}(\text{{pos}}, {(d_model + 1) // 2} + i) = \text{{cos}}({angle})",
    )
