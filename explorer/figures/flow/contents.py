"""What the flow shows. It holds values, words and links, and knows nothing of where they are drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from jaxtyping import Float

from explorer.arrays import Array
from explorer.figures.base.drawing import Chip, Words

Weights = Float[Array, "query key"]
Vectors = Float[Array, "token d_model"]


class Door(NamedTuple):
    """Where a click on a part leads."""

    link: str = ""
    label: str = ""  # for a tooltip and a screen reader


@dataclass(frozen=True)
class Sublayer:
    kind: Literal["self_attention", "cross_attention", "ffn"]
    name: str
    door: Door
    weights: Weights | None = None
    is_off: bool = False


@dataclass(frozen=True)
class Layer:
    name: str
    door: Door
    sublayers: Sequence[Sublayer]  # none, if it is folded up
    output: Vectors


@dataclass(frozen=True)
class Stack:
    title: str
    does: str
    colour: str
    tokens: Sequence[Chip]  # one for each lane
    picks: Sequence[str]  # added to a door's link, each chooses that lane's token
    followed: int
    embedding: Vectors
    layers: Sequence[Layer]
    output: Vectors
    doors: tuple[Door, Door, Door]  # of the tokens, the embedding and the output
    output_keys: Sequence[str]
    to_come: Sequence[str] = ()  # tokens that later steps will add; their room is kept free
    notable: Sequence[int] = ()  # lanes that keep their labels, while there is room, when the others thin
    at_once: bool = False  # every lane is computed at this step, not only the followed one
    reads_source: bool = False
    groups: Mapping[str, str] = field(default_factory=dict)  # what the tokens of each colour are


class Candidate(NamedTuple):
    label: str
    probability: float
    wins: bool


@dataclass(frozen=True)
class Choice:
    """The last stack's guess at the next token."""

    title: str
    candidates: Sequence[Candidate]
    door: Door  # of the probabilities
    winner: Door
    winner_key: str
    joins: Chip | None  # the winner as the next step's input, unless the output ends here


@dataclass(frozen=True)
class Flow:
    stacks: Sequence[Stack]
    choice: Choice | None
    words: Words
