"""The position-wise feed-forward network (section 3.3 of the paper)."""

from torch import nn

from explorer.model.activations import ACTIVATIONS
from explorer.model.axes import Vectors
from explorer.model.config import Config
from explorer.model.trace import FeedForwardTrace


class FeedForward(nn.Module):
    """Equation 2: ReLU(xW₁ + b₁)W₂ + b₂, applied to each token alone."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.activation = ACTIVATIONS[config.activation]
        self.w_1 = nn.Linear(config.d_model, config.d_ffn, config.has_bias("w_1"))
        self.w_2 = nn.Linear(config.d_ffn, config.d_model, config.has_bias("w_2"))

    def forward(self, x: Vectors) -> FeedForwardTrace:
        pre_activation = self.w_1(x)
        hidden = self.activation(pre_activation)
        return FeedForwardTrace(
            input=x, pre_activation=pre_activation, activated=hidden, hidden=hidden, output=self.w_2(hidden)
        )
