r"""Pieces of the screens' LaTeX formulas, true to the model and its switches, with this sentence's shapes.

A phone may break the line at `\quad`, which separates clauses, and at `\allowbreak`. Many phones have no
math font, without which brackets cannot stretch, so a fraction inside brackets is written with a slash.
"""

from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.wording.schemes import NORMS
from explorer.model import Config, Part
from explorer.model.description import Shape

ACTIVATIONS = {"relu": "ReLU", "gelu": "GELU", "gelu_tanh": "GELU", "swish": "Swish"}
GIVES = r"\;\text{→}"  # between two shapes


def clauses(*clauses: str) -> str:
    return r" \quad ".join(clauses)


def shape(*sizes: int) -> str:
    return rf"\;\text{{[{' × '.join(map(str, sizes))}]}}"


def call(name: str, argument: str) -> str:
    return rf"\text{{{name}}}({argument})"


def normed(scene: StageScene, vector: str) -> str:
    return vector if scene.is_off(Part.LAYER_NORM) else call(NORMS[scene.model.norm].name, vector)


def last_norm(scene: StageScene, vector: str) -> str:
    return normed(scene, vector) if scene.model.stack(scene.stage.side).final_norm else vector


def norm_definition(scene: StageScene) -> str:
    if scene.is_off(Part.LAYER_NORM):
        return r"\text{Norm}(x) = x"
    return f"{normed(scene, 'x')} = {NORMS[scene.model.norm].formula}"


def rotary_power(config: Config) -> str:
    return f"{config.rotary_base:.10g}^{{2i/{config.d_head}}}"


def vectors_shape(scene: StageScene) -> str:
    """Return the shape of this side's vectors: a row for each token."""
    return shape(len(scene.labels), scene.config.d_model)


def whole_model_formula(scene: StageScene) -> str:
    vocab = shape(scene.config.target_vocab)
    if scene.model.shape is Shape.DECODER_ONLY:
        return rf"P(y_t) = \text{{Decoder}}(x, y_1 \dots y_{{t-1}}) {vocab}"
    if scene.model.shape is Shape.ENCODER_ONLY:
        return rf"P(x_i) = \text{{Encoder}}(x_1 \dots \text{{MASK}} \dots x_n)_i \allowbreak {vocab}"
    decoder = r"P(y_t) = \text{Decoder}(y_1 \dots y_{t-1}, z)"
    return clauses(rf"z = \text{{Encoder}}(x) {vectors_shape(scene)}", f"{decoder} {vocab}")


def stack_formula(scene: StageScene) -> str:
    last = rf"\text{{Layer}}_{{{scene.place.layers}}}(\dots \text{{Layer}}_1(x))"
    return clauses(f"z = {last_norm(scene, last)}", vectors_shape(scene))


def choice_formula(scene: StageScene) -> str:
    settings, token = scene.run.settings, f"y_{{{scene.place.step + 1}}}"
    forced = settings.target is not None or scene.place.step < len(settings.prefix)
    forced = forced or scene.run.is_dictated(scene.place.step)
    searched = settings.sampling.temperature or settings.beams > 1
    chosen = f"P({token})" if forced or searched else rf"{token} = \text{{argmax}} \, P"
    return clauses(chosen, f"{shape(scene.config.target_vocab)} {GIVES} {shape(1)}")
