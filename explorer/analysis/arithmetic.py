"""Single values of the trace worked out again from their inputs, as one would on paper."""

import math
from dataclasses import dataclass

from torch import nn

from explorer.model.axes import Vector
from explorer.model.trace import AttentionTrace
from explorer.model.variants import Norm


@dataclass(frozen=True)
class Dot:
    left: list[float]
    right: list[float]
    bias: float | None = None

    @property
    def result(self) -> float:
        return math.fsum(a * b for a, b in zip(self.left, self.right, strict=True)) + (self.bias or 0)


@dataclass(frozen=True)
class Softmax:
    """exp(score − shift) / total. The shift changes nothing; it keeps huge or tiny numbers readable."""

    score: float
    shift: float
    total: float

    @classmethod
    def of(cls, scores: Vector, index: int) -> "Softmax":
        largest = float(scores.max())
        shift = 0.0 if -2 < largest < 9 else largest
        return cls(float(scores[index]), shift, float((scores.double() - shift).exp().sum()))

    @property
    def exponential(self) -> float:
        return math.exp(self.score - self.shift)

    @property
    def result(self) -> float:
        return self.exponential / self.total


@dataclass(frozen=True)
class AttentionCell:
    product: Dot
    divisor: float
    bias: float | None
    softmax: Softmax

    @property
    def score(self) -> float:
        return self.product.result / self.divisor + (self.bias or 0)

    @property
    def masked(self) -> bool:
        return self.softmax.score == -math.inf


@dataclass(frozen=True)
class NormValue:
    value: float
    mean: float  # 0 in RMS norm
    deviation: float  # with ε
    gamma: float
    beta: float

    @property
    def normalized(self) -> float:
        return (self.value - self.mean) / self.deviation

    @property
    def result(self) -> float:
        return self.gamma * self.normalized + self.beta


def attention_cell(attention: AttentionTrace, head: int, query: int, key: int) -> AttentionCell:
    product = Dot(attention.queries[head, query].tolist(), attention.keys[head, key].tolist())
    bias = None if attention.position_bias is None else float(attention.position_bias[head, query, key])
    return AttentionCell(
        product, attention.divisor, bias, Softmax.of(attention.masked_scores[head, query], key)
    )


def norm_value(norm: Norm, x: Vector, unit: int) -> NormValue:
    mean, beta = (0.0, 0.0) if norm.beta is None else (float(x.mean()), float(norm.beta[unit]))
    deviation = math.sqrt(float((x.double() - mean).square().mean()) + norm.epsilon)
    return NormValue(float(x[unit]), mean, deviation, float(norm.gamma[unit]), beta)


def linear_unit(linear: nn.Linear, x: Vector, unit: int) -> Dot:
    """One output of a linear layer: a hidden unit of the FFN, or a logit."""
    return Dot(
        x.tolist(), linear.weight[unit].tolist(), None if linear.bias is None else float(linear.bias[unit])
    )
