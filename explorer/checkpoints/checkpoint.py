"""A loaded model with everything needed to run it on text."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from explorer.checkpoints.files import read_json
from explorer.checkpoints.tokenizer import Tokenizer
from explorer.model import Transformer

LONGEST_INPUT = 512
LONGEST_OUTPUT = 256


@dataclass(frozen=True)
class Generation:
    start_id: int
    end_id: int
    banned_ids: tuple[int, ...]
    input_limit: int  # tokens, the end token included
    output_limit: int


@dataclass(frozen=True, eq=False)
class Checkpoint:
    name: str
    folder: Path
    family: str
    model: Transformer = field(repr=False)
    source: Tokenizer = field(repr=False)
    target: Tokenizer = field(repr=False)
    generation: Generation
    trained: "Checkpoint | None" = field(default=None, repr=False)  # set on an untrained copy

    @cached_property
    def parameter_count(self) -> int:
        """Tied matrices count once."""
        return sum({p.data_ptr(): p.numel() for p in self.model.parameters()}.values())


def read_generation(folder: Path, config: dict[str, Any], vocab: int, positions: int) -> Generation:
    """Special ids and limits. A checkpoint's own beam and sampling settings are not used."""
    stated = config | read_json(folder / "generation_config.json", optional=True)
    tokenizer = read_json(folder / "tokenizer_config.json", optional=True)
    start = stated.get("decoder_start_token_id")
    start = stated["pad_token_id"] if start is None else start
    end = stated["eos_token_id"]
    end = end[0] if isinstance(end, list) else end
    banned = [ids[0] for ids in stated.get("bad_words_ids") or () if len(ids) == 1 and ids != [end]]
    banned += stated.get("suppress_tokens") or ()
    if not all(0 <= token < vocab for token in (start, end, *banned)):
        raise ValueError("a special token's id is outside the vocabulary")

    output = stated.get("max_new_tokens") or (stated.get("max_length") or LONGEST_OUTPUT + 1) - 1
    return Generation(
        start,
        end,
        tuple(banned),
        input_limit=int(min(tokenizer.get("model_max_length") or positions, positions, LONGEST_INPUT)),
        output_limit=max(1, min(output, positions, LONGEST_OUTPUT)),
    )
