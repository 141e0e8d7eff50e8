"""Llama, SmolLM2 and Qwen2 folders: a decoder alone, with RMS norm, rotary positions and a gated FFN."""

from pathlib import Path

from torch import Tensor

from explorer.checkpoints import vocabularies
from explorer.checkpoints.chat import TEMPLATE_FILE
from explorer.checkpoints.files import read_spm
from explorer.checkpoints.generation import Generation, for_decoder_only
from explorer.checkpoints.reader import Reader, Stored, require, require_architecture, unsupported
from explorer.checkpoints.weights import Names, activation_named, assemble, linear_names, norm_names
from explorer.model import Config
from explorer.model.shapes import Model
from explorer.tokenization import Tokenizer
from explorer.tokenization.spm import SentencePieceTokenizer

LINEARS = {
    **{f"self_attention.w_{role}": f"self_attn.{role}_proj" for role in "qkvo"},
    "ffn.w_1": "mlp.gate_proj",  # they call the activated projection the gate; we call the other one so
    "ffn.w_gate": "mlp.up_proj",
    "ffn.w_2": "mlp.down_proj",
}
NORMS = {"self_attention_norm.norm": "input_layernorm", "ffn_norm.norm": "post_attention_layernorm"}
QKV, FFN = {"w_q", "w_k", "w_v"}, {"w_1", "w_gate", "w_2"}


def _config(folder: Path, stored: Stored) -> Config:
    require_architecture(stored, "LlamaForCausalLM", "LLaMAForCausalLM", "Qwen2ForCausalLM")
    require(stored, use_sliding_window=False, rope_interleaved=False, partial_rotary_factor=1)
    heads = stored["num_attention_heads"]
    key_value_heads = stored.get("num_key_value_heads") or heads
    if heads % key_value_heads:
        raise unsupported("num_key_value_heads", key_value_heads)
    biased = _biased_matrices(stored)
    return Config(
        source_vocab=stored["vocab_size"],
        target_vocab=stored["vocab_size"],
        d_model=stored["hidden_size"],
        d_head=stored.get("head_dim") or stored["hidden_size"] // heads,
        d_ffn=stored["intermediate_size"],
        heads=heads,
        key_value_heads=key_value_heads,
        encoder_layers=0,
        decoder_layers=stored["num_hidden_layers"],
        norm_first=True,
        norm="rms",
        norm_epsilon=stored.get("rms_norm_eps", 1e-6),
        positions="rotary",
        rotary_base=_rotary_base(stored),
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
    return in_attention | (FFN if stored.get("mlp_bias") else set())


def _rotary_base(stored: Stored) -> float:
    rope = (stored.get("rope_parameters") or {}) | (stored.get("rope_scaling") or {})
    if (scaling := rope.get("rope_type") or rope.get("type") or "default") != "default":
        raise unsupported("rope_scaling", scaling)
    require(rope, partial_rotary_factor=1)
    return float(rope.get("rope_theta") or stored.get("rope_theta") or 10000)


def _model(stored: Stored, config: Config, tensors: dict[str, Tensor]) -> Model:
    shared = ("model.embed_tokens.weight", "lm_head.weight")
    tied = stored.get("tie_word_embeddings", False)
    names: Names = {
        "decoder.embedding.table": shared if tied else shared[:1],
        "linear.weight": shared if tied else shared[1:],
    } | norm_names({"decoder.final_norm": "model.norm"})
    for layer in range(config.decoder_layers):
        ours, theirs = f"decoder.layers.{layer}.", f"model.layers.{layer}."
        names |= linear_names(LINEARS, ours, theirs) | norm_names(NORMS, ours, theirs)
    return assemble(config, tensors, names, unused={name for name in tensors if name.endswith("inv_freq")})


def _tokenizers(folder: Path, config: Config) -> tuple[Tokenizer, Tokenizer]:
    if not vocabularies.has_only(folder, "tokenizer.model"):
        return vocabularies.for_both_sides(vocabularies.read_fast(folder), config.target_vocab)
    spm = read_spm(folder / "tokenizer.model")
    ids = {spm.id_to_piece(i): i for i in range(len(spm))}
    special = [piece for piece, i in ids.items() if spm.is_control(i) or spm.is_unknown(i)]
    opening = ["<s>"] if vocabularies.read_settings(folder).get("add_bos_token", True) else []
    tokenizer = SentencePieceTokenizer(spm, ids, special, opening=opening, closing=())
    return vocabularies.for_both_sides(tokenizer, config.target_vocab)


def _generation(folder: Path, stored: Stored, config: Config) -> Generation:
    return for_decoder_only(folder, stored, config.target_vocab, stored.get("max_position_embeddings", 2048))


READER = Reader(
    family="llama",
    title="Llama (SmolLM2, Qwen2)",
    model_types=("llama", "qwen2"),
    tokenizer_files=(("tokenizer.json",), ("tokenizer.model",)),
    optional_files=(TEMPLATE_FILE,),
    config=_config,
    tasks=lambda _: {"continue": "{text}"},
    model=_model,
    tokenizers=_tokenizers,
    generation=_generation,
)
