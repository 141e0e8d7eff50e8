"""The formula that most of attention's screens show."""

from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.stages.common.formulas import clauses, shape
from explorer.model import Part


def head_shapes(scene: StageScene, queries: int = 0) -> tuple[str, str]:
    """Return the shapes of one head's queries, and of its keys. `queries` counts them, if not as usual."""
    queries = queries or len(scene.labels)
    keys = len(scene.run.source_tokens) if scene.stage.attention == "cross" else queries
    return shape(queries, scene.config.d_head), shape(keys, scene.config.d_head)


def attention_formula(scene: StageScene, queries: int = 0) -> str:
    config, attention, (q, k) = scene.config, scene.attention, head_shapes(scene, queries)
    scores = r"Q K^\text{T}" + rf" / \sqrt{{{config.d_head}}}" * (attention.divisor != 1)
    if attention.position_bias is not None:
        scores += " + B"
    if scene.stage.attention == "decoder" and not scene.is_off(Part.FUTURE_MASK):
        scores += r" + \text{Mask}"
    whole = rf"\text{{Attention}}(Q, K, V) \allowbreak = \text{{softmax}}({scores}) \, V"
    return clauses(whole, f"Q {q}", f"K, V {k}")
