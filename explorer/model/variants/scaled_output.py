"""A scaled output layer (the first T5): sharing the embedding table, it divides its input by √d_model."""

import math

from jaxtyping import Float

from explorer.model.backend import Tensor, nn


class ScaledLinear(nn.Linear):
    def forward(self, x: Float[Tensor, "*rows d_model"]) -> Float[Tensor, "*rows vocab"]:
        return super().forward(x / math.sqrt(self.in_features))
