"""The decoder alone, as in GPT: it continues a text, and has no source to read."""

from jaxtyping import Float

from explorer.model import parts
from explorer.model.axes import Ids
from explorer.model.backend import Tensor, nn
from explorer.model.config import Config
from explorer.model.interventions import UNCHANGED, Interventions
from explorer.model.kv_cache import Cache
from explorer.model.trace import DecoderOnlyTrace, StackTrace


class DecoderOnly(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.decoder = parts.stack(config, "decoder")
        self.linear = parts.output_layer(config)

    def tie_weights(self) -> None:
        self.linear.weight = self.decoder.embedding.table

    def forward(self, decoder_ids: Ids, changes: Interventions = UNCHANGED) -> DecoderOnlyTrace:
        """Row t of the logits predicts the token that follows `decoder_ids[t]`."""
        decoder = self.decode(decoder_ids, changes)
        return DecoderOnlyTrace(decoder_ids=decoder_ids, decoder=decoder, logits=self.logits(decoder.output))

    def decode(
        self, decoder_ids: Ids, changes: Interventions = UNCHANGED, cache: Cache | None = None
    ) -> StackTrace:
        return self.decoder(decoder_ids, changes, cache=cache)

    def logits(self, x: Float[Tensor, "*rows d_model"]) -> Float[Tensor, "*rows vocab"]:
        return self.linear(x)
