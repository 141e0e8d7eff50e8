"""The encoder: reads the whole source at once and returns one vector per token."""

from torch import nn

from explorer.model.add_norm import AddNorm, Norm
from explorer.model.attention import MultiHeadAttention
from explorer.model.axes import Ids, Mask, Scores, Vectors
from explorer.model.config import Config
from explorer.model.embedding import Embedding
from explorer.model.feed_forward import FeedForward
from explorer.model.interventions import Interventions, Part
from explorer.model.positions import RelativePositionBias
from explorer.model.trace import AttentionTrace, EmbeddingTrace, EncoderLayerTrace, EncoderTrace


class EncoderLayer(nn.Module):
    def __init__(self, config: Config, layer: int) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(config, "encoder", layer)
        self.self_attention_norm = AddNorm(config)
        self.ffn = FeedForward(config)
        self.ffn_norm = AddNorm(config, Part.FFN)

    def forward(
        self, x: Vectors, padding: Mask | None, position_bias: Scores | None, changes: Interventions
    ) -> EncoderLayerTrace:
        def attend(x: Vectors) -> AttentionTrace:
            sentence = self.self_attention.keys_and_values(x)
            return self.self_attention(x, sentence, padding, position_bias, changes)

        attention, first = self.self_attention_norm(x, attend, changes)
        ffn, second = self.ffn_norm(first.output, self.ffn, changes)
        return EncoderLayerTrace(attention, first, ffn, second, second.output)


class Encoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        relative = config.positions == "relative"
        self.embedding = Embedding(config, config.source_vocab)
        self.position_bias = RelativePositionBias(config, both_ways=True) if relative else None
        self.layers = nn.ModuleList(EncoderLayer(config, n) for n in range(config.encoder_layers))
        self.final_norm = Norm(config) if config.norm_first else None

    def forward(self, ids: Ids, padding: Mask | None, changes: Interventions) -> EncoderTrace:
        embedding = self.embedding(ids, 0, changes.keeps(Part.ENCODER_POSITIONS))
        return self.read(embedding, padding, changes)

    def read(self, embedding: EmbeddingTrace, padding: Mask | None, changes: Interventions) -> EncoderTrace:
        length = embedding.output.shape[-2]
        with_positions = changes.keeps(Part.ENCODER_POSITIONS)
        bias = self.position_bias(length, length) if self.position_bias and with_positions else None

        x = changes.dropout(embedding.output)
        layers = []
        for layer in self.layers:
            layers.append(layer(x, padding, bias, changes))
            x = layers[-1].output

        norm = self.final_norm(x, changes) if self.final_norm else None
        return EncoderTrace(embedding, tuple(layers), norm, output=norm.output if norm else x)
