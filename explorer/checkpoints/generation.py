"""A checkpoint's special ids and length limits. Its own beam and sampling settings are not used."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explorer.checkpoints.files import read_json

LONGEST_INPUT = 512
LONGEST_OUTPUT = 256
NO_TOKEN = -1


@dataclass(frozen=True)
class Generation:
    start_id: int  # NO_TOKEN where the decoder starts from a prompt instead
    end_id: int
    banned_ids: tuple[int, ...]
    input_limit: int  # tokens, any special ones included
    output_limit: int
    other_end_ids: tuple[int, ...] = ()
    shared_limit: int = LONGEST_INPUT + LONGEST_OUTPUT  # on a prompt and its continuation together

    def ends(self, token_id: int) -> bool:
        return token_id == self.end_id or token_id in self.other_end_ids


def for_encoder_decoder(folder: Path, config: dict[str, Any], vocab: int, positions: int) -> Generation:
    stated = config | read_json(folder / "generation_config.json", optional=True)
    start = stated.get("decoder_start_token_id")
    start = stated["pad_token_id"] if start is None else start
    end = _end_ids(stated)[0]
    banned = _banned_ids(stated, [end])
    if not all(0 <= token < vocab for token in (start, end, *banned)):
        raise ValueError("a special token's id is outside the vocabulary")

    output = stated.get("max_new_tokens") or (stated.get("max_length") or LONGEST_OUTPUT + 1) - 1
    return Generation(
        start_id=start,
        end_id=end,
        banned_ids=banned,
        input_limit=_input_limit(folder, positions),
        output_limit=max(1, min(output, positions, LONGEST_OUTPUT)),
    )


def for_decoder_only(folder: Path, config: dict[str, Any], vocab: int, positions: int) -> Generation:
    stated = config | read_json(folder / "generation_config.json", optional=True)
    end, *others = _end_ids(stated) or [NO_TOKEN]
    return Generation(
        start_id=NO_TOKEN,
        end_id=end,
        other_end_ids=tuple(others),
        banned_ids=tuple(token for token in _banned_ids(stated, [end, *others]) if 0 <= token < vocab),
        input_limit=_input_limit(folder, positions - 1),  # one position is left for the output
        output_limit=min(positions - 1, LONGEST_OUTPUT),
        shared_limit=positions,
    )


def for_encoder_only(folder: Path, positions: int) -> Generation:
    limit = _input_limit(folder, positions)
    return Generation(
        start_id=NO_TOKEN, end_id=NO_TOKEN, banned_ids=(), input_limit=limit, output_limit=limit
    )


def _end_ids(stated: dict[str, Any]) -> list[int]:
    ends = stated.get("eos_token_id")
    return [] if ends is None else ends if isinstance(ends, list) else [ends]


def _banned_ids(stated: dict[str, Any], ends: list[int]) -> tuple[int, ...]:
    words = [ids[0] for ids in stated.get("bad_words_ids") or () if len(ids) == 1 and ids[0] not in ends]
    return (*words, *(stated.get("suppress_tokens") or ()))


def _input_limit(folder: Path, positions: int) -> int:
    stated = read_json(folder / "tokenizer_config.json", optional=True).get("model_max_length")
    return int(min(stated or positions, positions, LONGEST_INPUT))
