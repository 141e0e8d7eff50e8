"""The whole model of "Attention Is All You Need" (Vaswani et al., 2017), figure 1."""

import math

from torch import nn

from explorer.model.axes import Ids, Logits, Vectors
from explorer.model.config import Config
from explorer.model.decoder import Decoder
from explorer.model.encoder import Encoder
from explorer.model.interventions import UNCHANGED, Interventions
from explorer.model.trace import Trace


class Transformer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config)
        self.decoder = Decoder(config)
        self.linear = nn.Linear(config.d_model, config.target_vocab, config.biases)

    def forward(self, source_ids: Ids, decoder_ids: Ids, changes: Interventions = UNCHANGED) -> Trace:
        """Row t of the logits predicts the token that follows `decoder_ids[t]`."""
        encoder = self.encoder(source_ids, None, changes)
        decoder = self.decoder(decoder_ids, encoder.output, None, changes)
        return Trace(source_ids, decoder_ids, encoder, decoder, self.logits(decoder.output))

    def logits(self, x: Vectors) -> Logits:
        """One score for every entry of the vocabulary; softmax turns them into probabilities."""
        return self.linear(x / math.sqrt(self.config.d_model) if self.config.scale_output else x)
