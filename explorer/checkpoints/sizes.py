"""How much memory a model and its runs will take, from its settings alone."""

from pathlib import Path

from explorer.checkpoints import families
from explorer.checkpoints.reader import explaining_settings
from explorer.model import Config
from explorer.model.backend import xp
from explorer.model.shapes import build

BYTES_PER_NUMBER = 4  # every model runs in float32, however it is stored


def weight_bytes(folder: Path) -> int:
    """The memory that the weights of the model in this folder take once open. They need not be there yet."""
    reader, stored = families.identify(folder)
    with explaining_settings(folder), xp.device("meta"):  # shapes, with no numbers
        config = reader.config(folder, stored)
        count = sum(parameter.numel() for parameter in build(config).parameters())
    # A T5 that does not scale its output has an output layer of its own, whatever the other setting says.
    has_own_output = config.positions == "relative" and not config.scale_output
    if stored.get("tie_word_embeddings", True) and not has_own_output:
        count -= config.target_vocab * config.d_model
    has_two_tables = config.encoder_layers and config.decoder_layers
    if has_two_tables and stored.get("share_encoder_decoder_embeddings", True):
        count -= config.source_vocab * config.d_model
    return BYTES_PER_NUMBER * count


def trace_bytes(config: Config, read: int, written: int) -> int:
    """An upper bound on the trace of a run that reads and writes so many tokens."""
    encoded = read if config.encoder_layers else 0
    decoded = (written if encoded else read + written) if config.decoder_layers else 0

    def attention(queries: int, keys: int) -> int:
        # Products, scores, masked scores and weights; and any position bias.
        tables = (5 if config.positions == "relative" else 4) * config.heads * queries * keys
        return tables + 4 * (queries + keys) * config.heads * config.d_head + 4 * queries * config.d_model

    def layer(tokens: int) -> int:
        hidden = (4 if config.gated_ffn else 2) * config.d_ffn
        return attention(tokens, tokens) + tokens * (hidden + 4 * config.d_model)

    cross = attention(decoded, encoded) if encoded else 0
    layers = config.encoder_layers * layer(encoded) + config.decoder_layers * (layer(decoded) + cross)
    ends = 10 * (encoded + decoded) * config.d_model + (decoded or encoded) * config.target_vocab
    return BYTES_PER_NUMBER * (layers + ends)
