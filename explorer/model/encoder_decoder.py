"""The whole model of "Attention Is All You Need" (Vaswani et al., 2017), figure 1."""

from jaxtyping import Float
from torch import Tensor, nn

from explorer.model import variants
from explorer.model.axes import Ids, Memory, Padding, SourceIds
from explorer.model.config import Config
from explorer.model.context import Cache
from explorer.model.interventions import UNCHANGED, Interventions
from explorer.model.stack import Stack
from explorer.model.trace import DecoderTrace, EncoderTrace, Trace


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = Stack(config, "encoder", config.encoder_layers, causal=False, reads_source=False)
        self.decoder = Stack(config, "decoder", config.decoder_layers, causal=True, reads_source=True)
        self.linear = nn.Linear(config.d_model, config.target_vocab, config.has_bias("linear"))
        variants.swap_in(self, config)  # for later models; it leaves the paper's as it is

    def tie_weights(self) -> None:
        """One table serves both embeddings and the output layer (section 3.4)."""
        self.linear.weight = self.decoder.embedding.table = self.encoder.embedding.table

    def forward(
        self,
        source_ids: SourceIds,
        decoder_ids: Ids,
        changes: Interventions = UNCHANGED,
        encoder: EncoderTrace | None = None,
        cache: Cache | None = None,
    ) -> Trace:
        """Row t of the logits predicts the token that follows `decoder_ids[t]`.

        A caller who has already read this source hands that work back, as `encoder` and `cache`.
        """
        encoder = encoder or self.encode(source_ids, changes)
        decoder = self.decode(decoder_ids, encoder.output, changes, cache=cache)
        logits = self.logits(decoder.output)
        return Trace(
            source_ids=source_ids, decoder_ids=decoder_ids, encoder=encoder, decoder=decoder, logits=logits
        )

    def encode(
        self, source_ids: SourceIds, changes: Interventions, padding: Padding | None = None
    ) -> EncoderTrace:
        """Read the whole source at once, into one vector for each token."""
        return self.encoder(source_ids, changes, padding)

    def decode(
        self,
        decoder_ids: Ids,
        memory: Memory,
        changes: Interventions,
        padding: Padding | None = None,
        cache: Cache | None = None,
    ) -> DecoderTrace:
        """Read the output so far, and the encoder's vectors, to prepare the next token."""
        return self.decoder(decoder_ids, changes, padding, memory, cache)

    def logits(self, x: Float[Tensor, "*rows d_model"]) -> Float[Tensor, "*rows vocab"]:
        """One score for every entry of the vocabulary; softmax turns them into probabilities."""
        return self.linear(x)
