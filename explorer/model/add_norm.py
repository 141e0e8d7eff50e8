"""The residual connection and the normalisation after every sublayer (section 3.1 of the paper)."""

import torch
from torch import nn
from torch.nn import functional

from explorer.model.axes import Vectors
from explorer.model.config import Config
from explorer.model.interventions import Interventions, Part
from explorer.model.trace import AddNormTrace, NormTrace


class LayerNorm(nn.Module):
    """γ (x − mean) / deviation + β, over each token's own numbers."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.epsilon = config.norm_epsilon
        self.gamma = nn.Parameter(torch.ones(config.d_model))
        self.beta = nn.Parameter(torch.zeros(config.d_model))

    def forward(self, x: Vectors, changes: Interventions) -> NormTrace:
        if not changes.keeps(Part.LAYER_NORM):
            return NormTrace(input=x, normalized=x, output=x)
        normalized = functional.layer_norm(x, self.gamma.shape, eps=self.epsilon)  # (x − mean) / deviation
        return NormTrace(input=x, normalized=normalized, output=self.beta.addcmul(self.gamma, normalized))


class AddNorm(nn.Module):
    """LayerNorm(x + Sublayer(x))."""

    def __init__(self, config: Config, switch: Part | None = None) -> None:
        super().__init__()
        self.norm: nn.Module = LayerNorm(config)
        self.switch = switch  # turning this part off discards the sublayer's result

    def forward(self, x: Vectors, result: Vectors, changes: Interventions) -> AddNormTrace:
        correction, total = self.add(x, result, changes)
        norm = self.norm(total, changes)
        return AddNormTrace(input=x, correction=correction, sum=total, norm=norm, output=norm.output)

    def add(self, x: Vectors, result: Vectors, changes: Interventions) -> tuple[Vectors, Vectors]:
        correction = torch.zeros_like(x) if self.switch in changes.off else changes.dropout(result)
        total = x + correction if changes.keeps(Part.RESIDUAL) else correction
        return correction, total
