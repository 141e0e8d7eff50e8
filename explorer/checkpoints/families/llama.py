"""Llama, SmolLM2 and Qwen folders: a decoder alone, with RMS norm, rotary positions and a gated FFN."""

from pathlib import Path

from explorer.arrays import Array
from explorer.checkpoints.generation import Generation, for_decoder_only
from explorer.checkpoints.reader import Reader, Stored
from explorer.checkpoints.refusals import require, require_architecture, unsupported
from explorer.checkpoints.vocabulary import building
from explorer.checkpoints.vocabulary.chat import TEMPLATE_FILE
from explorer.checkpoints.vocabulary.tokenizer_settings import OLDER_FILES
from explorer.checkpoints.weights import (
    Names,
    activation_named,
    assemble,
    linear_names,
    norm_names,
    table_names,
)
from explorer.model import Config
from explorer.model.config import RotaryScaling
from explorer.model.shapes import Model
from explorer.tokenization import Tokenizer

LINEARS = {
    **{f"self_attention.w_{role}": f"self_attn.{role}_proj" for role in "qkvo"},
    "ffn.w_1": "mlp.gate_proj",  # they call the activated projection the gate; we call the other one so
    "ffn.w_gate": "mlp.up_proj",
    "ffn.w_2": "mlp.down_proj",
}
NORMS = {"self_attention_norm.norm": "input_layernorm", "ffn_norm.norm": "post_attention_layernorm"}
NORMS |= {f"self_attention.{role}_norm": f"self_attn.{role}_norm" for role in "qk"}
QWEN3_D_HEAD = 128
QKV, FFN = {"w_q", "w_k", "w_v"}, {"w_1", "w_gate", "w_2"}


def _config(folder: Path, stored: Stored) -> Config:
    require_architecture(
        stored, "LlamaForCausalLM", "LLaMAForCausalLM", "Qwen2ForCausalLM", "Qwen3ForCausalLM"
    )
    require(stored, use_sliding_window=False, rope_interleaved=False, partial_rotary_factor=1)
    require(stored, attention_chunk_size=None)
    for kind in stored.get("layer_types") or ():
        require({"layer_types": kind}, layer_types="full_attention")
    if stored["model_type"] == "llama":  # Qwen states a window even where it uses none
        require(stored, sliding_window=None)
    heads = stored["num_attention_heads"]
    key_value_heads = stored.get("num_key_value_heads") or heads
    if heads % key_value_heads:
        raise unsupported("num_key_value_heads", key_value_heads)
    biased, rope, is_qwen3 = _biased_matrices(stored), _rope(stored), stored["model_type"] == "qwen3"
    return Config(
        source_vocab=stored["vocab_size"],
        target_vocab=stored["vocab_size"],
        d_model=stored["hidden_size"],
        d_head=stored.get("head_dim") or (QWEN3_D_HEAD if is_qwen3 else stored["hidden_size"] // heads),
        d_ffn=stored["intermediate_size"],
        heads=heads,
        key_value_heads=key_value_heads,
        encoder_layers=0,
        decoder_layers=stored["num_hidden_layers"],
        norm_first=True,
        norm="rms",
        norm_epsilon=stored.get("rms_norm_eps", 1e-6),
        positions="rotary",
        rotary_base=float(rope["rope_theta"]),
        rotary_scaling=_rotary_scaling(stored, rope),
        qk_norm=is_qwen3,
        scale_embeddings=False,
        biases=bool(biased),
        unbiased=frozenset({*QKV, "w_o", *FFN, "linear"} - biased),
        activation=activation_named(stored.get("hidden_act", "silu")),
        gated_ffn=True,
    )


def _biased_matrices(stored: Stored) -> set[str]:
    if stored["model_type"] == "qwen2":
        return QKV
    in_attention = {*QKV, "w_o"} if stored.get("attention_bias") else set()
    return in_attention | (FFN if stored.get("mlp_bias") and stored["model_type"] == "llama" else set())


def _rope(stored: Stored) -> Stored:
    """Return the rotary settings, which older files keep under other names."""
    rope = stored.get("rope_scaling") or stored.get("rope_parameters") or {}
    require(rope, partial_rotary_factor=1, full_attention=None)  # the second sets them by kind of layer
    return {"rope_theta": stored.get("rope_theta") or 10000, "rope_type": rope.get("type", "default")} | rope


def _rotary_scaling(stored: Stored, rope: Stored) -> RotaryScaling | None:
    if rope["rope_type"] == "default":
        return None
    if rope["rope_type"] != "llama3":
        raise unsupported("rope_scaling", rope["rope_type"])
    length = (rope | stored).get("original_max_position_embeddings") or stored["max_position_embeddings"]
    scaling = RotaryScaling(
        float(rope["factor"]), int(length), float(rope["low_freq_factor"]), float(rope["high_freq_factor"])
    )
    if not (scaling.factor >= 1 and length > 1 and 0 < scaling.slow_turns < scaling.fast_turns):
        raise unsupported("rope_scaling", rope)
    return scaling


def _model(stored: Stored, config: Config, tensors: dict[str, Array]) -> Model:
    tied = stored.get("tie_word_embeddings", False)
    table, output = table_names("model.embed_tokens.weight", "lm_head.weight", tied)
    names: Names = {"decoder.embedding.table": table, "linear.weight": output}
    names |= norm_names({"decoder.final_norm": "model.norm"})
    for layer in range(config.decoder_layers):
        ours, theirs = f"decoder.layers.{layer}.", f"model.layers.{layer}."
        names |= linear_names(LINEARS, ours, theirs) | norm_names(NORMS, ours, theirs)
    return assemble(config, tensors, names, unused={name for name in tensors if name.endswith("inv_freq")})


def _tokenizers(folder: Path, config: Config) -> tuple[Tokenizer, Tokenizer]:
    return building.for_continuing(folder, config.target_vocab)


def _generation(folder: Path, stored: Stored, config: Config) -> Generation:
    return for_decoder_only(folder, stored, config.target_vocab, stored.get("max_position_embeddings", 2048))


READER = Reader(
    family="llama",
    title="Llama (SmolLM2, Qwen2, Qwen3)",
    model_types=("llama", "qwen2", "qwen3"),
    tokenizer_files=(("tokenizer.json",), ("tokenizer.model",), ("vocab.json", "merges.txt")),
    optional_files=(TEMPLATE_FILE, *OLDER_FILES),
    config=_config,
    tasks=lambda _: {"continue": "{text}"},
    model=_model,
    tokenizers=_tokenizers,
    generation=_generation,
)
