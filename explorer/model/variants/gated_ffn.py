"""A gated feed-forward network (Flan-T5, Llama): a second projection multiplies each hidden unit."""

from torch import nn

from explorer.model.activations import ACTIVATIONS
from explorer.model.axes import Vectors
from explorer.model.config import Config
from explorer.model.trace import FeedForwardTrace


class GatedFeedForward(nn.Module):
    """(activation(xW₁) ⊙ xW_gate) W₂."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.activation = ACTIVATIONS[config.activation]
        self.w_1 = nn.Linear(config.d_model, config.d_ffn, config.has_bias("w_1"))
        self.w_gate = nn.Linear(config.d_model, config.d_ffn, config.has_bias("w_gate"))
        self.w_2 = nn.Linear(config.d_ffn, config.d_model, config.has_bias("w_2"))

    def forward(self, x: Vectors) -> FeedForwardTrace:
        pre_activation = self.w_1(x)
        activated = self.activation(pre_activation)
        gate = self.w_gate(x)
        hidden = activated * gate
        return FeedForwardTrace(
            input=x, pre_activation=pre_activation, activated=activated, gate=gate,
            hidden=hidden, output=self.w_2(hidden),
        )  # fmt: skip
