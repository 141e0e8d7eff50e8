"""A gated feed-forward network (Flan-T5, Llama): a second projection multiplies each hidden unit."""

from collections.abc import Callable

from explorer.model.axes import Vectors
from explorer.model.backend import Tensor, nn
from explorer.model.config import Config
from explorer.model.feed_forward import FeedForward
from explorer.model.interventions import Interventions
from explorer.model.trace import FeedForwardTrace


class GatedFeedForward(FeedForward):
    """(activation(xW₁) ⊙ xW_gate) W₂."""

    def __init__(self, name: str, config: Config, activation: Callable[[Tensor], Tensor]) -> None:
        super().__init__(name, config, activation)
        self.w_gate = nn.Linear(config.d_model, config.d_ffn, config.has_bias("w_gate"))

    def forward(self, x: Vectors, changes: Interventions) -> FeedForwardTrace:
        pre_activation = self.w_1(x)
        activated = self.activation(pre_activation)
        gate = self.w_gate(x)
        hidden = changes.edit(f"{self.name}.hidden", activated * gate)
        return FeedForwardTrace(
            input=x, pre_activation=pre_activation, activated=activated, gate=gate,
            hidden=hidden, output=changes.edit(f"{self.name}.output", self.w_2(hidden)),
        )  # fmt: skip
