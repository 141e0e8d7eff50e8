"""The encoder alone, as in BERT: it reads a text from both sides, and says what stands at each place."""

from torch import nn

from explorer.model import variants
from explorer.model.axes import Ids, Logits, Padding, Vectors
from explorer.model.config import Config
from explorer.model.interventions import UNCHANGED, Interventions
from explorer.model.stack import Stack
from explorer.model.trace import EncoderOnlyTrace, EncoderTrace
from explorer.model.variants.output_transform import OutputTransform


class EncoderOnly(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = Stack(config, "encoder", config.encoder_layers, causal=False, reads_source=False)
        self.transform = OutputTransform(config) if config.output_transform else None
        self.linear = nn.Linear(config.d_model, config.target_vocab, config.has_bias("linear"))
        variants.swap_in(self, config)

    def tie_weights(self) -> None:
        self.linear.weight = self.encoder.embedding.table

    def forward(self, source_ids: Ids, changes: Interventions = UNCHANGED) -> EncoderOnlyTrace:
        """Row t of the logits predicts the token at `source_ids[t]` itself, which may be a blank."""
        encoder = self.encode(source_ids, changes)
        transform = self.transform(encoder.output, changes) if self.transform else None
        logits = self.linear(transform.output if transform else encoder.output)
        return EncoderOnlyTrace(source_ids=source_ids, encoder=encoder, transform=transform, logits=logits)

    def encode(self, source_ids: Ids, changes: Interventions, padding: Padding | None = None) -> EncoderTrace:
        return self.encoder(source_ids, changes, padding)

    def logits(self, x: Vectors, changes: Interventions = UNCHANGED) -> Logits:
        """For a caller who needs only some rows, such as the blanks'."""
        return self.linear(self.transform(x, changes).output if self.transform else x)
