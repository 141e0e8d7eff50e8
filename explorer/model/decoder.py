"""The decoder: reads the output so far, and the encoder's vectors, to prepare the next token."""

from torch import nn

from explorer.model.add_norm import AddNorm, Norm
from explorer.model.attention import MultiHeadAttention, future_mask
from explorer.model.axes import Ids, Mask, Scores, Vectors
from explorer.model.config import Config
from explorer.model.embedding import Embedding
from explorer.model.feed_forward import FeedForward
from explorer.model.interventions import Interventions, Part
from explorer.model.positions import RelativePositionBias
from explorer.model.trace import AttentionTrace, Cache, DecoderLayerTrace, DecoderTrace, LayerCache


class DecoderLayer(nn.Module):
    def __init__(self, config: Config, layer: int) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(config, "decoder", layer)
        self.self_attention_norm = AddNorm(config)
        self.cross_attention = MultiHeadAttention(config, "cross", layer)
        self.cross_attention_norm = AddNorm(config, Part.CROSS_ATTENTION)
        self.ffn = FeedForward(config)
        self.ffn_norm = AddNorm(config, Part.FFN)

    def forward(
        self,
        x: Vectors,
        memory: Vectors,
        future: Mask | None,
        padding: Mask | None,
        position_bias: Scores | None,
        cache: LayerCache | None,
        changes: Interventions,
    ) -> DecoderLayerTrace:
        def attend_to_output(x: Vectors) -> AttentionTrace:
            so_far = self.self_attention.keys_and_values(x, cache.self_attention if cache else None)
            return self.self_attention(x, so_far, future, position_bias, changes)

        def attend_to_source(x: Vectors) -> AttentionTrace:
            source = cache.cross_attention if cache else self.cross_attention.keys_and_values(memory)
            return self.cross_attention(x, source, padding, None, changes)

        masked, first = self.self_attention_norm(x, attend_to_output, changes)
        cross, second = self.cross_attention_norm(first.output, attend_to_source, changes)
        ffn, third = self.ffn_norm(second.output, self.ffn, changes)
        return DecoderLayerTrace(masked, first, cross, second, ffn, third, third.output)


class Decoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        relative = config.positions == "relative"
        self.embedding = Embedding(config, config.target_vocab)
        self.position_bias = RelativePositionBias(config, both_ways=False) if relative else None
        self.layers = nn.ModuleList(DecoderLayer(config, n) for n in range(config.decoder_layers))
        self.final_norm = Norm(config) if config.norm_first else None

    def forward(
        self,
        ids: Ids,
        memory: Vectors,
        padding: Mask | None,
        changes: Interventions,
        cache: Cache | None = None,
    ) -> DecoderTrace:
        """`memory` is the encoder's output. With a `cache`, `ids` holds only the new tokens."""
        new = ids.shape[-1]
        earlier = cache[0].self_attention.keys.shape[-2] if cache else 0
        with_positions = changes.keeps(Part.DECODER_POSITIONS)
        embedding = self.embedding(ids, earlier, with_positions)
        bias = self.position_bias(new, earlier + new) if self.position_bias and with_positions else None
        has_future = new > 1 and changes.keeps(Part.FUTURE_MASK)
        future = future_mask(new, earlier + new, ids.device) if has_future else None

        x = changes.dropout(embedding.output)
        layers = []
        for n, layer in enumerate(self.layers):
            layers.append(layer(x, memory, future, padding, bias, cache[n] if cache else None, changes))
            x = layers[-1].output

        norm = self.final_norm(x, changes) if self.final_norm else None
        return DecoderTrace(embedding, tuple(layers), norm, output=norm.output if norm else x)
