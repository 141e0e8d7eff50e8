"""GPT-2 folders: a decoder alone, with the norm first and learned positions."""

from pathlib import Path

import numpy as np

from explorer.arrays import Array
from explorer.checkpoints.generation import Generation, for_decoder_only
from explorer.checkpoints.reader import Reader, Stored
from explorer.checkpoints.refusals import require, require_architecture
from explorer.checkpoints.vocabulary import building
from explorer.checkpoints.weights import (
    Names,
    activation_named,
    assemble,
    linear_names,
    norm_names,
    table_names,
)
from explorer.model import Config
from explorer.model.shapes import Model
from explorer.tokenization import Tokenizer

LINEARS = {
    **{f"self_attention.w_{role}": f"attn.c_attn.{role}" for role in "qkv"},
    "self_attention.w_o": "attn.c_proj",
    "ffn.w_1": "mlp.c_fc",
    "ffn.w_2": "mlp.c_proj",
}
NORMS = {"self_attention_norm.norm": "ln_1", "ffn_norm.norm": "ln_2"}
STORED_MASKS = (".attn.bias", ".attn.masked_bias")


def _config(folder: Path, stored: Stored) -> Config:
    require_architecture(stored, "GPT2LMHeadModel", "GPT2Model")
    require(stored, scale_attn_by_inverse_layer_idx=False, add_cross_attention=False)
    return Config(
        source_vocab=stored["vocab_size"],
        target_vocab=stored["vocab_size"],
        d_model=stored["n_embd"],
        d_head=stored["n_embd"] // stored["n_head"],
        d_ffn=stored.get("n_inner") or 4 * stored["n_embd"],
        heads=stored["n_head"],
        encoder_layers=0,
        decoder_layers=stored["n_layer"],
        norm_first=True,
        norm_epsilon=stored.get("layer_norm_epsilon", 1e-5),
        positions="learned",
        learned_positions=stored.get("n_positions", 1024),
        scale_embeddings=False,
        scale_scores=stored.get("scale_attn_weights", True),
        unbiased=frozenset({"linear"}),
        activation=activation_named(stored.get("activation_function", "gelu_new")),
    )


def _model(stored: Stored, config: Config, tensors: dict[str, Array]) -> Model:
    """Return the model from GPT-2's tensors, which store each matrix transposed, and Q, K and V as one."""
    for stored_name in list(tensors):
        name, tensor = stored_name.removeprefix("transformer."), tensors.pop(stored_name)
        if name.startswith("h.") and tensor.ndim == 2:
            tensor = tensor.T
        if ".c_attn." in name:
            for role, third in zip("qkv", np.array_split(tensor, 3), strict=True):
                tensors[name.replace(".c_attn.", f".c_attn.{role}.")] = third
        elif not name.endswith(STORED_MASKS):
            tensors[name] = tensor
    tied = stored.get("tie_word_embeddings", True)
    _, output = table_names("wte.weight", "lm_head.weight", tied)
    return assemble(config, tensors, names(config, tied) | {"linear.weight": output})


def names(config: Config, tied: bool) -> Names:
    """Return the stored names of each parameter. It is written under the first."""
    shared = ("wte.weight", "lm_head.weight")
    table: Names = {
        "decoder.embedding.table": shared if tied else shared[:1],
        "decoder.embedding.position_table": ("wpe.weight",),
        "linear.weight": shared if tied else shared[1:],
    } | norm_names({"decoder.final_norm": "ln_f"})
    for layer in range(config.decoder_layers):
        ours, theirs = f"decoder.layers.{layer}.", f"h.{layer}."
        table |= linear_names(LINEARS, ours, theirs) | norm_names(NORMS, ours, theirs)
    return table


def _tokenizers(folder: Path, config: Config) -> tuple[Tokenizer, Tokenizer]:
    return building.for_continuing(folder, config.target_vocab)


def _generation(folder: Path, stored: Stored, config: Config) -> Generation:
    return for_decoder_only(folder, stored, config.target_vocab, config.learned_positions)


READER = Reader(
    family="gpt2",
    title="GPT-2",
    model_types=("gpt2",),
    tokenizer_files=(("tokenizer.json",), ("vocab.json", "merges.txt"), ("spiece.model",), ("vocab.txt",)),
    aliases={
        "hidden_size": "n_embd",
        "max_position_embeddings": "n_positions",
        "num_attention_heads": "n_head",
        "num_hidden_layers": "n_layer",
    },
    config=_config,
    tasks=lambda _: {"continue": "{text}"},
    model=_model,
    tokenizers=_tokenizers,
    generation=_generation,
)
