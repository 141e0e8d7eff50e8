"""The position-wise feed-forward network (section 3.3 of the paper)."""

from collections.abc import Callable

from explorer.model.axes import Vectors
from explorer.model.backend import Tensor, nn
from explorer.model.config import Config
from explorer.model.interventions import Interventions
from explorer.model.trace import FeedForwardTrace


class FeedForward(nn.Module):
    """Equation 2: ReLU(xW₁ + b₁)W₂ + b₂, applied to each token alone."""

    def __init__(self, name: str, config: Config, activation: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.name, self.activation = name, activation
        self.w_1 = nn.Linear(config.d_model, config.d_ffn, config.has_bias("w_1"))
        self.w_2 = nn.Linear(config.d_ffn, config.d_model, config.has_bias("w_2"))

    def forward(self, x: Vectors, changes: Interventions) -> FeedForwardTrace:
        pre_activation = self.w_1(x)
        activated = self.activation(pre_activation)
        hidden = changes.edit(f"{self.name}.hidden", activated)
        output = changes.edit(f"{self.name}.output", self.w_2(hidden))
        return FeedForwardTrace(
            input=x, pre_activation=pre_activation, activated=activated, hidden=hidden, output=output
        )
