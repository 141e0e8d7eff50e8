"""The sentences of `sentences.toml`, with their slots filled at random."""

import random
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from explorer.training.data.corpus import Pair
from supplement.lexicon import HERE, tidy

SLOT = re.compile(r"\{(\w+)\}")
EITHER = re.compile(r"\((.*?)\)")
Fillers = Mapping[str, Callable[[], Pair]]


def written(section: str, fillers: Fillers, times: int, rng: random.Random) -> Iterator[Pair]:
    lines = tomllib.loads((HERE / "sentences.toml").read_text("utf-8"))[section].splitlines()
    for line in lines * times:
        yield filled(EITHER.sub(lambda ways: rng.choice(ways[1].split("|")), line), fillers)


def filled(line: str, fillers: Fillers) -> Pair:
    """Return a line's pair with its slots filled. English calls the second slot of a kind {kind2}."""
    japanese, english = line.split("=")
    seen: Counter[str] = Counter()
    in_english = {}

    def fill(slot: re.Match[str]) -> str:
        seen[slot[1]] += 1
        word, in_english[slot[1] + "2" * (seen[slot[1]] == 2)] = fillers[slot[1]]()
        return word

    return tidy(SLOT.sub(fill, japanese), SLOT.sub(lambda slot: f"\0{in_english[slot[1]]}", english))
