"""The position-wise feed-forward network (section 3.3 of the paper)."""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn
from torch.nn import functional

from explorer.model.axes import Vectors
from explorer.model.config import Activation, Config
from explorer.model.trace import FeedForwardTrace

ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "swish": functional.silu,
}


class FeedForward(nn.Module):
    """ReLU(xW₁ + b₁)W₂ + b₂, applied to each token alone."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.activation = ACTIVATIONS[config.activation]
        self.w_1 = nn.Linear(config.d_model, config.d_ffn, config.biases)
        self.w_gate = nn.Linear(config.d_model, config.d_ffn, config.biases) if config.gated_ffn else None
        self.w_2 = nn.Linear(config.d_ffn, config.d_model, config.biases)

    def forward(self, x: Vectors) -> FeedForwardTrace:
        pre_activation = self.w_1(x)
        activated = self.activation(pre_activation)
        gate = None if self.w_gate is None else self.w_gate(x)
        hidden = activated if gate is None else activated * gate
        return FeedForwardTrace(x, pre_activation, activated, gate, hidden, self.w_2(hidden))
