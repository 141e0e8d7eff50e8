"""T5 and Flan-T5 folders: norm first, RMS norm, relative positions, and no score scaling."""

from pathlib import Path

from explorer.arrays import Array
from explorer.checkpoints.generation import LONGEST_INPUT, Generation, for_encoder_decoder
from explorer.checkpoints.reader import Reader, Stored, TaskName
from explorer.checkpoints.refusals import require_architecture
from explorer.checkpoints.vocabulary import building
from explorer.checkpoints.weights import Names, activation_named, assemble
from explorer.model import Config
from explorer.model.shapes import Model
from explorer.tokenization import Tokenizer

TABLES = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
STRAY_BIAS = "decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight"  # in t5-small
ARCHITECTURES = [
    t5 + kind for t5 in ("T5", "MT5") for kind in ("ForConditionalGeneration", "WithLMHeadModel", "Model")
]
T5_PROMPT = "question: {question} context: {passage}"
FLAN_PROMPT = "Read this and answer the question\n\n{passage}\n\n{question}"


def _tasks(stored: Stored) -> dict[TaskName, str]:
    """Return each task's prompt. Only the first T5 was taught its own wording; Flan-T5 never saw it.

    No file states the version, so the evidence is the name it was saved from, or 1.1's gated FFN.
    """
    is_later = "flan" in str(stored.get("_name_or_path")).lower() or _feed_forward(stored)[1]
    return {"question": FLAN_PROMPT if is_later else T5_PROMPT, "translate": "{text}"}


def _model(stored: Stored, config: Config, tensors: dict[str, Array]) -> Model:
    has_own_head = stored.get("tie_word_embeddings") is False and "scale_decoder_outputs" not in stored
    return assemble(config, tensors, _names(config, has_own_head), unused={STRAY_BIAS})


def _tokenizers(folder: Path, config: Config) -> tuple[Tokenizer, Tokenizer]:
    return building.for_both_sides(building.read_tokenizer(folder), config.source_vocab)


def _generation(folder: Path, stored: Stored, config: Config) -> Generation:
    defaults = {"pad_token_id": 0, "eos_token_id": 1}
    return for_encoder_decoder(folder, defaults | stored, config.target_vocab, LONGEST_INPUT)


def _config(folder: Path, stored: Stored) -> Config:
    require_architecture(stored, *ARCHITECTURES)
    activation, is_gated = _feed_forward(stored)
    return Config(
        source_vocab=stored["vocab_size"],
        target_vocab=stored["vocab_size"],
        d_model=stored["d_model"],
        d_head=stored["d_kv"],
        d_ffn=stored["d_ff"],
        heads=stored["num_heads"],
        encoder_layers=stored["num_layers"],
        decoder_layers=stored.get("num_decoder_layers") or stored["num_layers"],
        norm_first=True,
        norm="rms",
        norm_epsilon=stored.get("layer_norm_epsilon", 1e-6),
        positions="relative",
        relative_buckets=stored.get("relative_attention_num_buckets", 32),
        relative_max_distance=stored.get("relative_attention_max_distance", 128),
        scale_embeddings=False,
        scale_scores=False,
        scale_output=stored.get("scale_decoder_outputs", stored.get("tie_word_embeddings") is not False),
        biases=False,
        activation=activation_named(activation),
        gated_ffn=is_gated,
    )


def _feed_forward(stored: Stored) -> tuple[str, bool]:
    """Return the activation, and whether it is gated. `feed_forward_proj` names both, unless each is set."""
    projection = stored.get("feed_forward_proj", "relu")
    activation = "gelu_new" if projection == "gated-gelu" else projection.removeprefix("gated-")
    is_gated = stored.get("is_gated_act", projection.startswith("gated-"))
    return stored.get("dense_act_fn", activation), bool(is_gated)


def _names(config: Config, has_own_head: bool) -> Names:
    table: Names = {"linear.weight": ("lm_head.weight", *(() if has_own_head else TABLES))}
    feed_forward = {"w_1": "wi_0", "w_gate": "wi_1"} if config.gated_ffn else {"w_1": "wi"}
    attention = {f"w_{role}": role for role in "qkvo"}
    for stack, layers in (("encoder", config.encoder_layers), ("decoder", config.decoder_layers)):
        table[f"{stack}.embedding.table"] = (f"{stack}.embed_tokens.weight", *TABLES)
        bias = f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        table[f"{stack}.final_norm.gamma"] = (f"{stack}.final_layer_norm.weight",)
        sublayers = [
            ("self_attention", "SelfAttention", attention),
            ("ffn", "DenseReluDense", feed_forward | {"w_2": "wo"}),
        ]
        if stack == "decoder":
            sublayers.insert(1, ("cross_attention", "EncDecAttention", attention))
        for layer in range(layers):
            table[f"{stack}.layers.{layer}.self_attention.position_bias.table"] = (bias,)
            for n, (ours, theirs, matrices) in enumerate(sublayers):
                here, there = f"{stack}.layers.{layer}.{ours}", f"{stack}.block.{layer}.layer.{n}"
                table[f"{here}_norm.norm.gamma"] = (f"{there}.layer_norm.weight",)
                table |= {
                    f"{here}.{w}.weight": (f"{there}.{theirs}.{name}.weight",) for w, name in matrices.items()
                }
    return table


READER = Reader(
    family="t5",
    title="T5, Flan-T5",
    model_types=("t5",),
    tokenizer_files=(("spiece.model",), ("tokenizer.json",)),
    aliases={
        "hidden_size": "d_model",
        "num_attention_heads": "num_heads",
        "num_hidden_layers": "num_layers",
        "head_dim": "d_kv",
    },
    config=_config,
    tasks=_tasks,
    model=_model,
    tokenizers=_tokenizers,
    generation=_generation,
)
