"""A quick guess at the greedy output of the paper's model, which keeps no trace on the way.

A small model spends most of a step on keeping its trace. So this drafts the output, and one pass of the real
model then checks every token of it (speculative decoding). No number from here is ever shown.
"""

from typing import Any

from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional

from explorer.checkpoints.generation import Generation
from explorer.inference import progress
from explorer.model import Transformer
from explorer.model.axes import Memory
from explorer.model.context import Cache, KeyValues, LayerCache
from explorer.model.positions import sinusoids

Vector = Float[Tensor, " width"]


class _Layer:
    def __init__(self, block: Any, memory: Memory, limit: int) -> None:
        self.block = block
        cross, split = block.cross_attention, block.cross_attention.split_heads
        self.source = KeyValues(split(cross.w_k(memory)), split(cross.w_v(memory)))
        self.keys, self.values = memory.new_empty(2, limit, memory.shape[-1])
        self.own_heads = split(self.keys)[None], split(self.values)[None]
        self.source_heads = self.source.keys[None], self.source.values[None]

    def step(self, x: Vector, position: int) -> Vector:
        block, own = self.block, self.block.self_attention
        self.keys[position], self.values[position] = _linear(own.w_k, x), _linear(own.w_v, x)
        so_far = (heads.narrow(2, 0, position + 1) for heads in self.own_heads)
        x = _norm(block.self_attention_norm.norm, x + _attend(own, x, *so_far))
        x = _norm(block.cross_attention_norm.norm, x + _attend(block.cross_attention, x, *self.source_heads))
        hidden = block.ffn.activation(_linear(block.ffn.w_1, x))
        return _norm(block.ffn_norm.norm, x + _linear(block.ffn.w_2, hidden))


def draft(model: Transformer, memory: Memory, generation: Generation, limit: int) -> tuple[list[int], Cache]:
    """The output, and the source's keys and values, which the check needs too."""
    embedding, layers = model.decoder.embedding, [_Layer(one, memory, limit) for one in model.decoder.layers]
    positions = sinusoids(0, generation.output_limit, model.config.d_model)
    token, output = generation.start_id, []
    for position in range(limit):
        progress.report(position / limit)
        x = positions[position].add(embedding.table[token], alpha=embedding.scale)
        for layer in layers:
            x = layer.step(x, position)
        logits = _linear(model.linear, x).numpy()
        logits[list(generation.banned_ids)] = float("-inf")
        output.append(token := int(logits.argmax()))
        if generation.ends(token):
            break
    return output, tuple(LayerCache(cross_attention=layer.source) for layer in layers)


def _linear(layer: nn.Linear, x: Vector) -> Vector:
    return layer.bias.addmv(layer.weight, x)


def _norm(norm: Any, x: Vector) -> Vector:
    return functional.layer_norm(x, x.shape, norm.gamma, norm.beta, norm.epsilon)


def _attend(attention: Any, x: Vector, keys: Tensor, values: Tensor) -> Vector:
    query = _linear(attention.w_q, x).view(1, -1, 1, keys.shape[-1])
    return _linear(attention.w_o, functional.scaled_dot_product_attention(query, keys, values).view(-1))
