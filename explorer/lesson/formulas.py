"""Each screen's formula, true to the open model and its switches, with this sentence's shapes."""

from explorer.lesson.scene import Scene
from explorer.model import Part

ACTIVATIONS = {"relu": "ReLU", "gelu": "GELU", "gelu_tanh": "GELU", "swish": "Swish"}


def formula(scene: Scene) -> str:
    config, sources = scene.config, len(scene.run.source_tokens)
    read = scene.run.steps if scene.part == "mask" else len(scene.labels)
    x, vocab = _shape(read, config.d_model), _shape(config.target_vocab)
    if scene.part == "add":
        return f"{_residual(scene)}   {x}"
    match scene.stage.kind:
        case "overview":
            return f"z = Encoder(x) {x}   P(y_t) = Decoder(y_1 … y_(t−1), z) {vocab}"
        case "tokens":
            known = len(scene.checkpoint.source.ids)
            return f"x = (id_1, …, id_{sources}) {_shape(sources)}   0 ≤ id < {known}"
        case "embedding":
            return _embedding(scene, x)
        case "attention":
            return _attention(scene, read, sources if scene.stage.attention == "cross" else read)
        case "norm":
            return f"{_norm(scene)}   {x}"
        case "ffn":
            return f"FFN(x) = {_feed_forward(scene)}   {x} → {_shape(read, config.d_ffn)} → {x}"
        case "memory":
            last = f"Layer_{config.encoder_layers}(… Layer_1(x))"
            return f"z = RMSNorm({last})   {x}" if config.norm_first else f"z = {last}   {x}"
        case "linear":
            return f"{_logits(scene)} → {vocab}"
        case "softmax":
            return f"P_i = exp(logit_i) / Σ_j exp(logit_j)   {vocab}"
    return f"{_choice(scene)}   {vocab} → [1]"


def _shape(*sizes: int) -> str:
    return "[" + "\u00a0×\u00a0".join(map(str, sizes)) + "]"


def _embedding(scene: Scene, shape: str) -> str:
    d_model = scene.config.d_model
    if scene.part in ("waves", "distance"):
        angle = f"pos / 10000^(2i/{d_model})"
        return f"PE(pos, i) = sin({angle})   PE(pos, {(d_model + 1) // 2} + i) = cos({angle})"
    if scene.part == "neighbours":
        return f"cos(a, b) = a · b / (|a| |b|)   a, b {_shape(d_model)}"
    scale = f" × √{d_model}" if scene.config.scale_embeddings else ""
    return (
        f"x = Embedding(id){scale}{'' if scene.stack.embedding.positions is None else ' + PE(pos)'}   {shape}"
    )


def _attention(scene: Scene, queries: int, keys: int) -> str:
    config, attention = scene.config, scene.recorded()
    q, k = _shape(queries, config.d_head), _shape(keys, config.d_head)
    if scene.part == "qkv":
        source = "z" if scene.stage.attention == "cross" else "x"
        b_q, b_k, b_v = (f" + b_{name}" if config.biases else "" for name in "QKV")
        return f"Q = x W_Q{b_q} {q}   K = {source} W_K{b_k} {k}   V = {source} W_V{b_v} {k}"
    if scene.part == "mix":
        shapes = f"{config.heads} × {q} → {_shape(queries, config.d_model)}"
        bias = " + b_O" if config.biases else ""
        return f"MultiHead = Concat(head_1, …, head_{config.heads}) W_O{bias}   {shapes}"
    scores = "Q Kᵀ" + (f" / √{config.d_head}" if attention.divisor != 1 else "")
    scores += " + B" if attention.position_bias is not None else ""
    scores += " + Mask" if scene.stage.attention == "decoder" and not scene.is_off(Part.FUTURE_MASK) else ""
    return f"Attention(Q, K, V) = softmax({scores}) V   Q {q}  K, V {k}"


def _residual(scene: Scene) -> str:
    name = "FFN" if scene.stage.sublayer == "ffn" else "Attention"
    kept = "" if scene.is_off(Part.RESIDUAL) else "x + "
    normed = not scene.is_off(Part.LAYER_NORM)
    if scene.config.norm_first:
        return f"{kept}{name}({'RMSNorm(x)' if normed else 'x'})"
    return f"LayerNorm({kept}{name}(x))" if normed else f"{kept}{name}(x)"


def _norm(scene: Scene) -> str:
    if scene.is_off(Part.LAYER_NORM):
        return "Norm(x) = x"
    return (
        "RMSNorm(x) = γ x / √(mean(x²) + ε)"
        if scene.config.norm == "rms"
        else "LayerNorm(x) = γ (x − μ) / √(σ² + ε) + β"
    )


def _feed_forward(scene: Scene) -> str:
    config = scene.config
    b_1, b_2 = (" + b_1", " + b_2") if config.biases else ("", "")
    hidden = f"{ACTIVATIONS[config.activation]}(x W_1{b_1})"
    return f"{f'({hidden} ⊙ x W_gate)' if config.gated_ffn else hidden} W_2{b_2}"


def _logits(scene: Scene) -> str:
    config = scene.config
    vector = "RMSNorm(h)" if config.norm_first else "h"
    scale = f" / √{config.d_model} ·" if config.scale_output else ""
    bias = " + b" if config.biases else ""
    shapes = f"{_shape(config.d_model)} {_shape(config.d_model, config.target_vocab)}"
    return f"logits = {vector}{scale} W{bias}   {shapes}"


def _choice(scene: Scene) -> str:
    settings, token = scene.run.settings, f"y_{scene.step + 1}"
    forced = settings.target is not None or scene.step < len(settings.prefix)
    return f"P({token})" if forced or settings.sampling.temperature else f"{token} = argmax P"
