"""RMS norm (T5, Llama): LayerNorm without the mean and without β."""

import torch
from torch import nn
from torch.nn import functional

from explorer.model.axes import Vectors
from explorer.model.config import Config
from explorer.model.interventions import Interventions, Part
from explorer.model.trace import NormTrace


class RMSNorm(nn.Module):
    """γ x / √mean(x²)."""

    beta = None

    def __init__(self, config: Config, width: int | None = None) -> None:
        super().__init__()
        self.epsilon = config.norm_epsilon
        self.gamma = nn.Parameter(torch.ones(width or config.d_model))

    def forward(self, x: Vectors, changes: Interventions) -> NormTrace:
        if not changes.keeps(Part.LAYER_NORM):
            return NormTrace(input=x, normalized=x, output=x)
        normalized = functional.rms_norm(x, self.gamma.shape, eps=self.epsilon)
        return NormTrace(input=x, normalized=normalized, output=self.gamma * normalized)
