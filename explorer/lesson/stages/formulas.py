"""Each screen's formula, true to the open model and its switches, with this sentence's shapes."""

from explorer.lesson.scene.stage_scene import StageScene
from explorer.lesson.wording.schemes import NORMS, POSITIONS
from explorer.model import Config, Part
from explorer.model.description import Shape

ACTIVATIONS = {"relu": "ReLU", "gelu": "GELU", "gelu_tanh": "GELU", "swish": "Swish"}


def formula(scene: StageScene) -> str:
    config, sources = scene.config, len(scene.run.source_tokens)
    read = len(scene.run.tokens("decoder") if scene.part == "mask" else scene.labels)
    x, vocab = _shape(read, config.d_model), _shape(config.target_vocab)
    if scene.part in ("add", "triangle"):
        return f"{_residual(scene)}   {x}"
    if scene.part == "kept":
        return f"K = [K_kept ; x W_K]   V = [V_kept ; x W_V]   {_shape(read, config.d_head)}"
    match scene.stage.kind:
        case "overview" if scene.model.shape is Shape.DECODER_ONLY:
            return f"P(y_t) = Decoder(x, y_1 … y_(t−1)) {vocab}"
        case "overview" if scene.model.shape is Shape.ENCODER_ONLY:
            return f"P(x_i) = Encoder(x_1 … MASK … x_n)_i {vocab}"
        case "overview":
            return f"z = Encoder(x) {x}   P(y_t) = Decoder(y_1 … y_(t−1), z) {vocab}"
        case "tokens":
            known = config.source_vocab
            return f"x = (id_1, …, id_{read}) {_shape(read)}   0 ≤ id < {known}"
        case "embedding":
            return _embedding(scene, x)
        case "attention":
            return _attention(scene, read, sources if scene.stage.attention == "cross" else read)
        case "norm":
            return f"{_norm(scene)}   {x}"
        case "ffn":
            return f"FFN(x) = {_feed_forward(scene)}   {x} → {_shape(read, config.d_ffn)} → {x}"
        case "memory":
            last = f"Layer_{scene.place.layers}(… Layer_1(x))"
            return f"z = {_last_norm(scene, last)}   {x}"
        case "linear":
            return f"{_logits(scene)} → {vocab}"
        case "softmax":
            return f"P_i = exp(logit_i) / Σ_j exp(logit_j)   {vocab}"
    return f"{_choice(scene)}   {vocab} → [1]"


def _shape(*sizes: int) -> str:
    return "[" + "\u00a0×\u00a0".join(map(str, sizes)) + "]"


def _embedding(scene: StageScene, shape: str) -> str:
    d_model = scene.config.d_model
    if scene.part in ("table", "distance") and scene.model.positions == "learned":
        return f"Position(pos) = P_pos   P {_shape(scene.config.learned_positions, d_model)}"
    if scene.part in ("waves", "distance"):
        angle = f"pos / 10000^(2i/{d_model})"
        return f"PE(pos, i) = sin({angle})   PE(pos, {(d_model + 1) // 2} + i) = cos({angle})"
    if scene.part == "map":
        return f"Embedding(id) {_shape(d_model)} → PCA → [2]"
    if scene.part == "neighbours":
        return f"cos(a, b) = a · b / (|a| |b|)   a, b {_shape(d_model)}"
    scale = f" × √{d_model}" if scene.config.scale_embeddings else ""
    added = "" if scene.stack.embedding.positions is None else f" + {POSITIONS[scene.model.positions].added}"
    total = f"Embedding(id){scale}{added}"
    return f"x = {_normed(scene, f'{total} + Segment') if scene.config.segments else total}   {shape}"


def _attention(scene: StageScene, queries: int, keys: int) -> str:
    config, attention = scene.config, scene.attention
    q, k = _shape(queries, config.d_head), _shape(keys, config.d_head)
    if scene.part == "qkv":
        source = "z" if scene.stage.attention == "cross" else "x"
        b_q, b_k, b_v = (f" + b_{name}" * config.has_bias(f"w_{name.lower()}") for name in "QKV")
        return f"Q = x W_Q{b_q} {q}   K = {source} W_K{b_k} {k}   V = {source} W_V{b_v} {k}"
    if scene.part == "turning":
        angle = f"θ = {'s_i × ' * scene.model.rotary_scaling}pos / {_rotary_power(config)}"
        return f"(a, b) → (a cos θ − b sin θ, a sin θ + b cos θ)   {angle}"
    if scene.part == "slowing":
        return _slowing(config)
    if scene.part == "qk-norm":
        return f"Q = {_normed(scene, 'Q')} {q}   K = {_normed(scene, 'K')} {k}   {_norm(scene)}"
    if scene.part == "shared":
        return f"Q {config.heads} × {q}   K, V {scene.model.key_value_heads} × {k}"
    if scene.part == "mix":
        shapes = f"{config.heads} × {q} → {_shape(queries, config.d_model)}"
        bias = " + b_O" * config.has_bias("w_o")
        return f"MultiHead = Concat(head_1, …, head_{config.heads}) W_O{bias}   {shapes}"
    scores = "Q Kᵀ" + (f" / √{config.d_head}" if attention.divisor != 1 else "")
    scores += " + B" if attention.position_bias is not None else ""
    scores += " + Mask" if scene.stage.attention == "decoder" and not scene.is_off(Part.FUTURE_MASK) else ""
    return f"Attention(Q, K, V) = softmax({scores}) V   Q {q}  K, V {k}"


def _rotary_power(config: Config) -> str:
    return f"{config.rotary_base:.10g}^(2i/{config.d_head})"


def _slowing(config: Config) -> str:
    assert config.rotary_scaling
    factor, length, slow, fast = config.rotary_scaling
    fastness = f"t = min(1, max(0, ({length} / λ_i − {slow:g}) / {fast - slow:g}))"
    return f"λ_i = 2π × {_rotary_power(config)} → λ_i / s_i   s_i = t + (1 − t) / {factor:g}   {fastness}"


def _residual(scene: StageScene) -> str:
    name = "FFN" if scene.stage.sublayer and not scene.stage.sublayer.attention else "Attention"
    kept = "" if scene.is_off(Part.RESIDUAL) else "x + "
    if scene.model.norm_place == "before":
        return f"{kept}{name}({_normed(scene, 'x')})"
    return _normed(scene, f"{kept}{name}(x)")


def _norm(scene: StageScene) -> str:
    norm = NORMS[scene.model.norm]
    return "Norm(x) = x" if scene.is_off(Part.LAYER_NORM) else f"{norm.name}(x) = {norm.formula}"


def _normed(scene: StageScene, vector: str) -> str:
    return vector if scene.is_off(Part.LAYER_NORM) else f"{NORMS[scene.model.norm].name}({vector})"


def _last_norm(scene: StageScene, vector: str) -> str:
    return _normed(scene, vector) if scene.model.stack(scene.stage.side).final_norm else vector


def _feed_forward(scene: StageScene) -> str:
    config = scene.config
    b_1, b_2 = " + b_1" * config.has_bias("w_1"), " + b_2" * config.has_bias("w_2")
    hidden = f"{ACTIVATIONS[config.activation]}(x W_1{b_1})"
    return f"{f'({hidden} ⊙ x W_gate)' if config.gated_ffn else hidden} W_2{b_2}"


def _logits(scene: StageScene) -> str:
    config = scene.config
    vector = _last_norm(scene, "h")
    if config.output_transform:
        vector = _normed(scene, f"{ACTIVATIONS[config.activation]}(h W_T + b_T)")
    scale = f" / √{config.d_model} ·" if config.scale_output else ""
    bias = " + b" * config.has_bias("linear")
    shapes = f"{_shape(config.d_model)} {_shape(config.d_model, config.target_vocab)}"
    return f"logits = {vector}{scale} W{bias}   {shapes}"


def _choice(scene: StageScene) -> str:
    settings, token = scene.run.settings, f"y_{scene.place.step + 1}"
    forced = settings.target is not None or scene.place.step < len(settings.prefix)
    forced = forced or scene.run.is_dictated(scene.place.step)
    searched = settings.sampling.temperature or settings.beams > 1
    return f"P({token})" if forced or searched else f"{token} = argmax P"
