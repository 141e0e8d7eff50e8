"""What each kind of norm and each position scheme brings to the lesson.

Their words are in the language files, under `norm.KIND` and `positions.SCHEME`.
"""

from typing import NamedTuple

from explorer.model.config import NormKind, PositionScheme


class Norm(NamedTuple):
    name: str
    formula: str  # in LaTeX
    centres: bool  # subtracts the mean first, and adds β last


NORMS: dict[NormKind, Norm] = {
    "layer": Norm(
        "LayerNorm", r"\gamma \, \frac{x - \mu}{\sqrt{\sigma^2 + \varepsilon}} + \beta", centres=True
    ),
    "rms": Norm("RMSNorm", r"\gamma \, \frac{x}{\sqrt{\text{mean}(x^2) + \varepsilon}}", centres=False),
}
# The term that the embedding's formula gains, in the schemes that add one.
POSITION_TERMS: dict[PositionScheme, str] = {
    "sinusoidal": r"\text{PE}(\text{pos})",
    "learned": r"\text{Position}(\text{pos})",
}
