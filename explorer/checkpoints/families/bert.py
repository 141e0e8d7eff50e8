"""BERT folders: an encoder alone, with learned positions and segments, which fills blanks."""

from pathlib import Path

from explorer.arrays import Array
from explorer.checkpoints.generation import Generation, for_encoder_only
from explorer.checkpoints.reader import Reader, Stored
from explorer.checkpoints.refusals import require, require_architecture
from explorer.checkpoints.vocabulary import building, japanese
from explorer.checkpoints.vocabulary.tokenizer_settings import named_tokens, read_settings
from explorer.checkpoints.weights import Names, activation_named, assemble, linear_names, norm_names
from explorer.model import Config
from explorer.model.shapes import Model
from explorer.tokenization import Tokenizer

BLANK = "[MASK]"
LINEARS = {
    "self_attention.w_q": "attention.self.query",
    "self_attention.w_k": "attention.self.key",
    "self_attention.w_v": "attention.self.value",
    "self_attention.w_o": "attention.output.dense",
    "ffn.w_1": "intermediate.dense",
    "ffn.w_2": "output.dense",
}
NORMS = {"self_attention_norm.norm": "attention.output.LayerNorm", "ffn_norm.norm": "output.LayerNorm"}
UNUSED = (
    "bert.pooler.",
    "cls.seq_relationship.",
    "bert.embeddings.position_ids",
)  # mostly for sentence pairs


def _config(folder: Path, stored: Stored) -> Config:
    require_architecture(stored, "BertForMaskedLM", "BertForPreTraining")
    require(stored, position_embedding_type="absolute", is_decoder=False, add_cross_attention=False)
    require(named_tokens(read_settings(folder)), mask_token=BLANK)
    return Config(
        source_vocab=stored["vocab_size"],
        target_vocab=stored["vocab_size"],
        d_model=stored["hidden_size"],
        d_head=stored["hidden_size"] // stored["num_attention_heads"],
        d_ffn=stored["intermediate_size"],
        heads=stored["num_attention_heads"],
        encoder_layers=stored["num_hidden_layers"],
        decoder_layers=0,
        norm_epsilon=stored.get("layer_norm_eps", 1e-12),
        positions="learned",
        learned_positions=stored.get("max_position_embeddings", 512),
        segments=stored.get("type_vocab_size", 2),
        scale_embeddings=False,
        activation=activation_named(stored.get("hidden_act", "gelu")),
        output_transform=True,
    )


def _model(stored: Stored, config: Config, tensors: dict[str, Array]) -> Model:
    table = names(config, stored.get("tie_word_embeddings", True))
    for name in ("linear.weight", "linear.bias"):  # an output layer that is stored is used, though it is tied
        table[name] = tuple(sorted(table[name], key=lambda theirs: ".decoder." not in theirs))
    return assemble(config, tensors, table, unused={name for name in tensors if name.startswith(UNUSED)})


def names(config: Config, tied: bool) -> Names:
    """Return the stored names of each parameter. It is written under the first."""
    shared = ("bert.embeddings.word_embeddings.weight", "cls.predictions.decoder.weight")
    biases = ("cls.predictions.bias", "cls.predictions.decoder.bias")
    table: Names = {
        "encoder.embedding.table": shared if tied else shared[:1],
        "encoder.embedding.position_table": ("bert.embeddings.position_embeddings.weight",),
        "encoder.embedding.segment_table": ("bert.embeddings.token_type_embeddings.weight",),
        "linear.weight": shared if tied else shared[1:],
        "linear.bias": biases if tied else biases[::-1],
    }
    table |= norm_names({"encoder.embedding.norm": "bert.embeddings.LayerNorm"})
    table |= linear_names({"transform.dense": "cls.predictions.transform.dense"})
    table |= norm_names({"transform.norm": "cls.predictions.transform.LayerNorm"})
    for layer in range(config.encoder_layers):
        ours, theirs = f"encoder.layers.{layer}.", f"bert.encoder.layer.{layer}."
        table |= linear_names(LINEARS, ours, theirs) | norm_names(NORMS, ours, theirs)
    return table


def _tokenizers(folder: Path, config: Config) -> tuple[Tokenizer, Tokenizer]:
    return building.for_both_sides(building.read_tokenizer(folder, BLANK), config.source_vocab)


def _generation(folder: Path, stored: Stored, config: Config) -> Generation:
    return for_encoder_only(folder, config.learned_positions)


READER = Reader(
    family="bert",
    title="BERT",
    model_types=("bert",),
    tokenizer_files=(("tokenizer.json",), ("vocab.txt",)),
    own_tokenizers=(japanese.CLASS,),
    config=_config,
    tasks=lambda _: {"fill": "{text}"},
    model=_model,
    tokenizers=_tokenizers,
    generation=_generation,
)
