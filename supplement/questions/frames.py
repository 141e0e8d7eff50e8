"""Facts with slots, and the file that lists them."""

import random
import re
from dataclasses import dataclass, field
from pathlib import Path

from supplement.questions.fillers import Filler
from supplement.questions.predicates import Predicate, read_predicate

SLOT = re.compile(r"\{(\w+)\}")
CHOICE = re.compile(r"\(([^()]*)\)")


@dataclass(frozen=True, eq=False)
class Frame:
    wordings: tuple[str, ...]
    found: dict[str, Filler] = field(default_factory=dict)  # what its slots held in the corpus

    def slots(self) -> list[str]:
        return list(dict.fromkeys(SLOT.findall(" ".join(self.wordings))))


def kind_of(slot: str) -> str:
    return slot.rstrip("0123456789")


def written_frames() -> list[Frame]:
    lines = Path(__file__).with_name("frames.txt").read_text("utf-8").splitlines()
    return [Frame(tuple(line.split(" = "))) for line in lines if line and not line.startswith("#")]


def spell_out(wording: str, rng: random.Random) -> tuple[list[str], Predicate]:
    """Make each of a wording's choices. Optional phrases keep their question mark."""
    *phrases, ending = CHOICE.sub(lambda match: rng.choice(match[1].split("|")), wording).split()
    predicate = read_predicate(ending)
    if predicate is None:
        raise ValueError(f"cannot conjugate {ending} in {wording}")
    return phrases, predicate


def without(phrases: list[str], unwanted: set[str]) -> list[str]:
    """Return the phrases less the unwanted ones. One that ends in の goes with what it modifies."""
    kept: list[str] = []
    dropping = False
    for phrase in reversed(phrases):
        dropping = phrase in unwanted or (dropping and phrase.endswith("の"))
        if not dropping:
            kept.insert(0, phrase)
    return kept


def stands_alone(phrases: list[str], index: int) -> bool:
    """Return whether the phrase can move: it neither modifies a neighbour nor is modified by one."""
    return not any(phrase.endswith(("の", "という")) for phrase in phrases[max(index - 1, 0) : index + 1])
