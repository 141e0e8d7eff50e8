"""BERT's head: one more matrix, activation and norm between the last layer and the output layer."""

from explorer.model.add_norm import LayerNorm
from explorer.model.axes import Vectors
from explorer.model.backend import nn
from explorer.model.config import Config
from explorer.model.interventions import Interventions
from explorer.model.trace import TransformTrace
from explorer.model.variants.activations import ACTIVATIONS


class OutputTransform(nn.Module):
    """LayerNorm(GELU(xW + b))."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.activation = ACTIVATIONS[config.activation]
        self.dense = nn.Linear(config.d_model, config.d_model)
        self.norm = LayerNorm(config.d_model, config.norm_epsilon)

    def forward(self, x: Vectors, changes: Interventions) -> TransformTrace:
        pre_activation = self.dense(x)
        norm = self.norm(self.activation(pre_activation), changes)
        return TransformTrace(pre_activation=pre_activation, norm=norm, output=norm.output)
