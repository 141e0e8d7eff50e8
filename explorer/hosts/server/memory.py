"""How much memory a pass through a model takes."""

from explorer.checkpoints.sizes import BYTES_PER_NUMBER
from explorer.model import Config
from explorer.model.description import Side


def pass_bytes(config: Config, side: Side, tokens: int, cached: int = 0, source: int = 0) -> int:
    """Return an upper bound on the trace of one stack, which reads `tokens` after `cached` earlier ones."""

    def attention(keys: int) -> int:
        # Products, scores, masked scores and weights; and any position bias.
        tables = (5 if config.positions == "relative" else 4) * config.heads * tokens * keys
        return tables + 4 * (tokens + keys) * config.heads * config.d_head + 4 * tokens * config.d_model

    hidden = (4 if config.gated_ffn else 2) * config.d_ffn
    layer = attention(cached + tokens) + tokens * (hidden + 4 * config.d_model)
    layer += attention(source) if source else 0
    layers = config.encoder_layers if side == "encoder" else config.decoder_layers
    logits = config.target_vocab if side == "decoder" or not config.decoder_layers else 0
    return BYTES_PER_NUMBER * (layers * layer + tokens * (10 * config.d_model + logits))


def trace_bytes(config: Config, read: int, written: int) -> int:
    """Return an upper bound on the trace of a run that reads and writes so many tokens."""
    if not config.encoder_layers:
        return pass_bytes(config, "decoder", read + written)
    decoder = pass_bytes(config, "decoder", written, source=read) if config.decoder_layers else 0
    return pass_bytes(config, "encoder", read) + decoder
