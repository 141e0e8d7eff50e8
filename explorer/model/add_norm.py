"""The residual connection and the normalisation around every sublayer (section 3.1)."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import nn
from torch.nn import functional

from explorer.model.axes import Vectors
from explorer.model.config import Config
from explorer.model.interventions import Interventions, Part
from explorer.model.trace import AddNormTrace, AttentionTrace, FeedForwardTrace, NormTrace

SublayerTrace = TypeVar("SublayerTrace", AttentionTrace, FeedForwardTrace)


class Norm(nn.Module):
    """γ (x − mean) / deviation + β. RMS norm subtracts no mean and has no β."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.epsilon = config.norm_epsilon
        self.gamma = nn.Parameter(torch.ones(config.d_model))
        self.beta = nn.Parameter(torch.zeros(config.d_model)) if config.norm == "layer" else None

    def forward(self, x: Vectors, changes: Interventions) -> NormTrace:
        if not changes.keeps(Part.LAYER_NORM):
            return NormTrace(x, x, x)
        if self.beta is None:
            normalized = functional.rms_norm(x, self.gamma.shape, eps=self.epsilon)
            return NormTrace(x, normalized, self.gamma * normalized)
        normalized = functional.layer_norm(x, self.gamma.shape, eps=self.epsilon)
        return NormTrace(x, normalized, self.beta.addcmul(self.gamma, normalized))


class AddNorm(nn.Module):
    """Norm(x + Sublayer(x)) as in the paper, or x + Sublayer(Norm(x)) when the norm comes first."""

    def __init__(self, config: Config, switch: Part | None = None) -> None:
        super().__init__()
        self.norm_first = config.norm_first
        self.switch = switch  # turning this part off discards the sublayer's output
        self.norm = Norm(config)

    def forward(
        self, x: Vectors, sublayer: Callable[[Vectors], SublayerTrace], changes: Interventions
    ) -> tuple[SublayerTrace, AddNormTrace]:
        if self.norm_first:
            norm = self.norm(x, changes)
            inner = sublayer(norm.output)
            correction, total = self.add(x, inner.output, changes)
            return inner, AddNormTrace(x, correction, total, norm, output=total)
        inner = sublayer(x)
        correction, total = self.add(x, inner.output, changes)
        norm = self.norm(total, changes)
        return inner, AddNormTrace(x, correction, total, norm, output=norm.output)

    def add(self, x: Vectors, result: Vectors, changes: Interventions) -> tuple[Vectors, Vectors]:
        correction = torch.zeros_like(x) if self.switch in changes.off else changes.dropout(result)
        return correction, x + correction if changes.keeps(Part.RESIDUAL) else correction
