"""The whole model of "Attention Is All You Need" (Vaswani et al., 2017), figure 1."""

from jaxtyping import Float

from explorer.model import parts
from explorer.model.axes import Ids, Memory, Padding, SourceIds
from explorer.model.backend import Tensor, nn
from explorer.model.config import Config
from explorer.model.interventions import UNCHANGED, Interventions
from explorer.model.kv_cache import Cache
from explorer.model.trace import StackTrace, Trace


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = parts.stack(config, "encoder")
        self.decoder = parts.stack(config, "decoder")
        self.linear = parts.output_layer(config)

    def tie_weights(self) -> None:
        """One table serves both embeddings and the output layer (section 3.4)."""
        self.linear.weight = self.decoder.embedding.table = self.encoder.embedding.table

    def forward(self, source_ids: SourceIds, decoder_ids: Ids, changes: Interventions = UNCHANGED) -> Trace:
        """Row t of the logits predicts the token that follows `decoder_ids[t]`."""
        encoder = self.encode(source_ids, changes)
        decoder = self.decode(decoder_ids, encoder.output, changes)
        logits = self.logits(decoder.output)
        return Trace(
            source_ids=source_ids, decoder_ids=decoder_ids, encoder=encoder, decoder=decoder, logits=logits
        )

    def encode(
        self, source_ids: SourceIds, changes: Interventions = UNCHANGED, padding: Padding | None = None
    ) -> StackTrace:
        """Read the whole source at once, into one vector for each token."""
        return self.encoder(source_ids, changes, padding)

    def decode(
        self,
        decoder_ids: Ids,
        memory: Memory,
        changes: Interventions = UNCHANGED,
        padding: Padding | None = None,
        cache: Cache | None = None,
    ) -> StackTrace:
        """Read the output so far, and the encoder's vectors, to prepare the next token."""
        return self.decoder(decoder_ids, changes, padding, memory, cache)

    def logits(self, x: Float[Tensor, "*rows d_model"]) -> Float[Tensor, "*rows vocab"]:
        """Return one score for every entry of the vocabulary; softmax turns them into probabilities."""
        return self.linear(x)
