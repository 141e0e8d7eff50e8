"""How much memory a model will take, from its settings alone."""

from pathlib import Path

from explorer.checkpoints import families
from explorer.checkpoints.reader import explaining_settings
from explorer.model.backend import xp
from explorer.model.shapes import build

BYTES_PER_NUMBER = 4  # every model runs in float32, however it is stored


def weight_bytes(folder: Path) -> int:
    """Return the bytes that this folder's weights take once open. They need not be there yet."""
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
