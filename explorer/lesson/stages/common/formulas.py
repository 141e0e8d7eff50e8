r"""Each screen's formula in LaTeX, true to the open model and its switches, with this sentence's shapes.

A phone may break the line at `\quad`, which separates clauses, and at `\allowbreak`. Many phones have no
math font, without which brackets cannot stretch, so a fraction inside brackets is written with a slash.
"""

from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.wording.schemes import NORMS, POSITIONS
from explorer.model import Config, Part
from explorer.model.description import Shape

ACTIVATIONS = {"relu": "ReLU", "gelu": "GELU", "gelu_tanh": "GELU", "swish": "Swish"}
GIVES = r"\;\text{→}"  # between two shapes


def formula(scene: StageScene) -> str:
    config, sources = scene.config, len(scene.run.source_tokens)
    read = len(scene.run.tokens("decoder") if scene.part == "mask" else scene.labels)
    x, vocab = _shape(read, config.d_model), _shape(config.target_vocab)
    if scene.part in ("add", "triangle"):
        return _clauses(_residual(scene), x)
    if scene.part == "kept":
        kept = (rf"{name} = [{name}_\text{{kept}} \,;\, x W_{name}]" for name in "KV")
        return _clauses(*kept, _shape(read, config.d_head))
    match scene.stage.kind:
        case "overview" if scene.model.shape is Shape.DECODER_ONLY:
            return rf"P(y_t) = \text{{Decoder}}(x, y_1 \dots y_{{t-1}}) {vocab}"
        case "overview" if scene.model.shape is Shape.ENCODER_ONLY:
            return rf"P(x_i) = \text{{Encoder}}(x_1 \dots \text{{MASK}} \dots x_n)_i \allowbreak {vocab}"
        case "overview":
            decoder = r"P(y_t) = \text{Decoder}(y_1 \dots y_{t-1}, z)"
            return _clauses(rf"z = \text{{Encoder}}(x) {x}", f"{decoder} {vocab}")
        case "tokens":
            ids = rf"x = (\text{{id}}_1, \dots, \text{{id}}_{{{read}}}) {_shape(read)}"
            return _clauses(ids, rf"0 \le \text{{id}} < {config.source_vocab}")
        case "embedding":
            return _embedding(scene, x)
        case "attention":
            return _attention(scene, read, sources if scene.stage.attention == "cross" else read)
        case "norm":
            return _clauses(_norm(scene), x)
        case "ffn":
            shapes = f"{x} {GIVES} {_shape(read, config.d_ffn)} {GIVES} {x}"
            return _clauses(rf"\text{{FFN}}(x) \allowbreak = {_feed_forward(scene)}", shapes)
        case "memory":
            last = rf"\text{{Layer}}_{{{scene.place.layers}}}(\dots \text{{Layer}}_1(x))"
            return _clauses(f"z = {_last_norm(scene, last)}", x)
        case "linear":
            return f"{_logits(scene)} {GIVES} {vocab}"
        case "softmax":
            return _clauses(
                r"P_i = \frac{\text{exp}(\text{logit}_i)}{\text{Σ}_j \, \text{exp}(\text{logit}_j)}", vocab
            )
    return _clauses(_choice(scene), f"{vocab} {GIVES} {_shape(1)}")


def _clauses(*clauses: str) -> str:
    return r" \quad ".join(clauses)


def _shape(*sizes: int) -> str:
    return rf"\;\text{{[{' × '.join(map(str, sizes))}]}}"


def _call(name: str, argument: str) -> str:
    return rf"\text{{{name}}}({argument})"


def _embedding(scene: StageScene, shape: str) -> str:
    d_model, embedding = scene.config.d_model, r"\text{Embedding}(\text{id})"
    if scene.part in ("table", "distance") and scene.model.positions == "learned":
        table = _shape(scene.config.learned_positions, d_model)
        return _clauses(r"\text{Position}(\text{pos}) = P_\text{pos}", f"P {table}")
    if scene.part in ("waves", "distance"):
        angle = rf"\text{{pos}} / 10000^{{2i/{d_model}}}"
        return _clauses(
            rf"\text{{PE}}(\text{{pos}}, i) = \text{{sin}}({angle})",
            rf"\text{{PE}}(\text{{pos}}, {(d_model + 1) // 2} + i) = \text{{cos}}({angle})",
        )
    if scene.part == "map":
        return rf"{embedding} {_shape(d_model)} \to \text{{PCA}} \to {_shape(2)}"
    if scene.part == "neighbours":
        return _clauses(
            r"\text{cos}(a, b) = \frac{a \cdot b}{\text{|}a\text{|} \, \text{|}b\text{|}}",
            f"a, b {_shape(d_model)}",
        )
    total = embedding + rf" \times \sqrt{{{d_model}}}" * scene.config.scale_embeddings
    if scene.stack.embedding.positions is not None:
        total += rf" + \allowbreak {POSITIONS[scene.model.positions].added}"
    if scene.config.segments:
        total = _normed(scene, rf"{total} + \text{{Segment}}")
    return _clauses(f"x = {total}", shape)


def _attention(scene: StageScene, queries: int, keys: int) -> str:
    config, attention = scene.config, scene.attention
    q, k = _shape(queries, config.d_head), _shape(keys, config.d_head)
    if scene.part == "qkv":
        source = "z" if scene.stage.attention == "cross" else "x"
        b_q, b_k, b_v = (f" + b_{name}" * config.has_bias(f"w_{name.lower()}") for name in "QKV")
        return _clauses(f"Q = x W_Q{b_q} {q}", f"K = {source} W_K{b_k} {k}", f"V = {source} W_V{b_v} {k}")
    if scene.part == "turning":
        cos, sin = r"\, \text{cos} \, \theta", r"\, \text{sin} \, \theta"
        slowed = r"s_i \times " * scene.model.rotary_scaling
        return _clauses(
            rf"(a, b) \to \allowbreak (a {cos} - b {sin}, \; a {sin} + b {cos})",
            rf"\theta = {slowed}\text{{pos}} / {_rotary_power(config)}",
        )
    if scene.part == "slowing":
        return _slowing(config)
    if scene.part == "qk-norm":
        return _clauses(f"Q = {_normed(scene, 'Q')} {q}", f"K = {_normed(scene, 'K')} {k}", _norm(scene))
    if scene.part == "shared":
        return _clauses(
            rf"Q \; {config.heads} \times {q}", rf"K, V \; {scene.model.key_value_heads} \times {k}"
        )
    if scene.part == "mix":
        heads = rf"\text{{Concat}}(\text{{head}}_1, \dots, \text{{head}}_{{{config.heads}}})"
        bias = " + b_O" * config.has_bias("w_o")
        shapes = rf"{config.heads} \times {q} {GIVES} {_shape(queries, config.d_model)}"
        return _clauses(rf"\text{{MultiHead}} \allowbreak = {heads} W_O{bias}", shapes)
    scores = r"Q K^\text{T}" + rf" / \sqrt{{{config.d_head}}}" * (attention.divisor != 1)
    if attention.position_bias is not None:
        scores += " + B"
    if scene.stage.attention == "decoder" and not scene.is_off(Part.FUTURE_MASK):
        scores += r" + \text{Mask}"
    whole = rf"\text{{Attention}}(Q, K, V) \allowbreak = \text{{softmax}}({scores}) \, V"
    return _clauses(whole, f"Q {q}", f"K, V {k}")


def _rotary_power(config: Config) -> str:
    return f"{config.rotary_base:.10g}^{{2i/{config.d_head}}}"


def _slowing(config: Config) -> str:
    assert config.rotary_scaling
    factor, length, slow, fast = config.rotary_scaling
    return _clauses(
        rf"\lambda_i = 2 \pi \times {_rotary_power(config)} \to \lambda_i / s_i",
        f"s_i = t + (1 - t) / {factor:g}",
        rf"t = \text{{min}}(1, \text{{max}}(0, ({length} / \lambda_i - {slow:g}) / {fast - slow:g}))",
    )


def _residual(scene: StageScene) -> str:
    name = "FFN" if scene.stage.sublayer and not scene.stage.sublayer.attention else "Attention"
    kept = "" if scene.is_off(Part.RESIDUAL) else "x + "
    if scene.model.norm_place == "before":
        return kept + _call(name, _normed(scene, "x"))
    return _normed(scene, kept + _call(name, "x"))


def _norm(scene: StageScene) -> str:
    if scene.is_off(Part.LAYER_NORM):
        return r"\text{Norm}(x) = x"
    return f"{_normed(scene, 'x')} = {NORMS[scene.model.norm].formula}"


def _normed(scene: StageScene, vector: str) -> str:
    return vector if scene.is_off(Part.LAYER_NORM) else _call(NORMS[scene.model.norm].name, vector)


def _last_norm(scene: StageScene, vector: str) -> str:
    return _normed(scene, vector) if scene.model.stack(scene.stage.side).final_norm else vector


def _feed_forward(scene: StageScene) -> str:
    config = scene.config
    b_1, b_2 = " + b_1" * config.has_bias("w_1"), " + b_2" * config.has_bias("w_2")
    hidden = _call(ACTIVATIONS[config.activation], f"x W_1{b_1}")
    if config.gated_ffn:
        hidden = rf"({hidden} \odot x W_\text{{gate}})"
    return rf"{hidden} \, W_2{b_2}"


def _logits(scene: StageScene) -> str:
    config = scene.config
    vector = _last_norm(scene, "h")
    if config.output_transform:
        vector = _normed(scene, _call(ACTIVATIONS[config.activation], "h W_T + b_T"))
    scale = rf" / \sqrt{{{config.d_model}}} \cdot" * config.scale_output
    bias = " + b" * config.has_bias("linear")
    shapes = f"{_shape(config.d_model)} {_shape(config.d_model, config.target_vocab)}"
    return _clauses(rf"\text{{logits}} \allowbreak = {vector}{scale} \, W{bias}", shapes)


def _choice(scene: StageScene) -> str:
    settings, token = scene.run.settings, f"y_{{{scene.place.step + 1}}}"
    forced = settings.target is not None or scene.place.step < len(settings.prefix)
    forced = forced or scene.run.is_dictated(scene.place.step)
    searched = settings.sampling.temperature or settings.beams > 1
    return f"P({token})" if forced or searched else rf"{token} = \text{{argmax}} \, P"
