"""The encoder alone, as in BERT: it reads a text from both sides, and says what stands at each place."""

from explorer.model import parts
from explorer.model.axes import Ids, Logits, Padding, Vectors
from explorer.model.backend import nn
from explorer.model.config import Config
from explorer.model.interventions import UNCHANGED, Interventions
from explorer.model.trace import EncoderOnlyTrace, StackTrace
from explorer.model.variants.output_transform import OutputTransform


class EncoderOnly(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = parts.stack(config, "encoder")
        self.transform = OutputTransform(config) if config.output_transform else None
        self.linear = parts.output_layer(config)

    def tie_weights(self) -> None:
        self.linear.weight = self.encoder.embedding.table

    def forward(self, source_ids: Ids, changes: Interventions = UNCHANGED) -> EncoderOnlyTrace:
        """Row t of the logits predicts the token at `source_ids[t]` itself, which may be a blank."""
        encoder = self.encode(source_ids, changes)
        transform = self.transform(encoder.output, changes) if self.transform else None
        logits = self.linear(transform.output if transform else encoder.output)
        return EncoderOnlyTrace(source_ids=source_ids, encoder=encoder, transform=transform, logits=logits)

    def encode(
        self, source_ids: Ids, changes: Interventions = UNCHANGED, padding: Padding | None = None
    ) -> StackTrace:
        return self.encoder(source_ids, changes, padding)

    def logits(self, x: Vectors, changes: Interventions = UNCHANGED) -> Logits:
        """Return the scores for some of the encoder's vectors, such as only those of the blanks."""
        return self.linear(self.transform(x, changes).output if self.transform else x)
