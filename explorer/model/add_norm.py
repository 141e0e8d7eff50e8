"""The residual connection and the normalisation after every sublayer (section 3.1 of the paper)."""

from explorer.model.axes import Vectors
from explorer.model.backend import nn, xp
from explorer.model.interventions import Interventions, Part
from explorer.model.trace import AddNormTrace, NormTrace


class LayerNorm(nn.Module):
    """γ (x − mean) / deviation + β, over each token's own numbers."""

    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__()
        self.epsilon = epsilon  # keeps the deviation above 0
        self.gamma = nn.Parameter(xp.ones(width))
        self.beta = nn.Parameter(xp.zeros(width))

    def forward(self, x: Vectors, changes: Interventions) -> NormTrace:
        if not changes.keeps(Part.LAYER_NORM):
            return NormTrace(input=x, normalized=x, output=x)
        centred = x - xp.mean(x, -1, keepdim=True)
        variance = xp.mean(centred * centred, -1, keepdim=True)
        normalized = centred / xp.sqrt(variance + self.epsilon)
        return NormTrace(input=x, normalized=normalized, output=self.gamma * normalized + self.beta)


class AddNorm(nn.Module):
    """LayerNorm(x + Sublayer(x))."""

    def __init__(self, norm: nn.Module, switch: Part | None = None) -> None:
        super().__init__()
        self.norm = norm
        self.switch = switch  # turning this part off discards the sublayer's result

    def forward(self, x: Vectors, result: Vectors, changes: Interventions) -> AddNormTrace:
        correction, total = self.add(x, result, changes)
        norm = self.norm(total, changes)
        return AddNormTrace(input=x, correction=correction, sum=total, norm=norm, output=norm.output)

    def add(self, x: Vectors, result: Vectors, changes: Interventions) -> tuple[Vectors, Vectors]:
        """Return what the sublayer adds, and the sum."""
        correction = xp.zeros_like(x) if self.switch in changes.off else changes.dropout(result)
        total = x + correction if changes.keeps(Part.RESIDUAL) else correction
        return correction, total
