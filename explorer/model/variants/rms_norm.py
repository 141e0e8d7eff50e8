"""RMS norm (T5, Llama): LayerNorm without the mean and without β."""

from explorer.model.axes import Vectors
from explorer.model.backend import nn, xp
from explorer.model.interventions import Interventions, Part
from explorer.model.trace import NormTrace


class RMSNorm(nn.Module):
    """γ x / √mean(x²)."""

    beta = None

    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__()
        self.epsilon = epsilon
        self.gamma = nn.Parameter(xp.ones(width))

    def forward(self, x: Vectors, changes: Interventions) -> NormTrace:
        if not changes.keeps(Part.LAYER_NORM):
            return NormTrace(input=x, normalized=x, output=x)
        normalized = x / xp.sqrt(xp.mean(x * x, -1, keepdim=True) + self.epsilon)
        return NormTrace(input=x, normalized=normalized, output=self.gamma * normalized)
