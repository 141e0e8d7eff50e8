"""What each kind of norm and each position scheme brings to the lesson.

Their words are in the language files, under `norm.KIND` and `positions.SCHEME`.
"""

from typing import Literal, NamedTuple

from explorer.model.config import NormKind, PositionScheme


class Norm(NamedTuple):
    name: str
    formula: str  # in LaTeX
    centres: bool  # subtracts the mean first, and adds β last


class Positions(NamedTuple):
    added: str = ""  # the term that the embedding's formula gains
    # Its own screens, by where they belong.
    in_embedding: tuple[Literal["waves", "table", "distance"], ...] = ()
    in_self_attention: tuple[Literal["bias", "turning"], ...] = ()


NORMS: dict[NormKind, Norm] = {
    "layer": Norm(
        "LayerNorm", r"\gamma \, \frac{x - \mu}{\sqrt{\sigma^2 + \varepsilon}} + \beta", centres=True
    ),
    "rms": Norm("RMSNorm", r"\gamma \, \frac{x}{\sqrt{\text{mean}(x^2) + \varepsilon}}", centres=False),
}
POSITIONS: dict[PositionScheme, Positions] = {
    "sinusoidal": Positions(added=r"\text{PE}(\text{pos})", in_embedding=("waves", "distance")),
    "relative": Positions(in_self_attention=("bias",)),
    "learned": Positions(added=r"\text{Position}(\text{pos})", in_embedding=("table", "distance")),
    "rotary": Positions(in_self_attention=("turning",)),
}
