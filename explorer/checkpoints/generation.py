"""A checkpoint's special ids and length limits. Its own beam and sampling settings are not used."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from explorer.checkpoints.files import read_json
from explorer.checkpoints.refusals import require, unsupported

LONGEST_INPUT = 512
LONGEST_OUTPUT = 256
NO_TOKEN = -1
SPECIAL_IDS = ("decoder_start_token_id", "bos_token_id", "eos_token_id", "pad_token_id")


@dataclass(frozen=True)
class Generation:
    start_id: int  # NO_TOKEN where the decoder starts from a prompt instead
    end_id: int
    banned_ids: tuple[int, ...]
    input_limit: int  # tokens, any special ones included
    output_limit: int
    other_end_ids: tuple[int, ...] = ()
    shared_limit: int = LONGEST_INPUT + LONGEST_OUTPUT  # on a prompt and its continuation together
    first_id: int | None = None  # what must follow a decoder's very first token, such as a language's code

    def ends(self, token_id: int) -> bool:
        return token_id == self.end_id or token_id in self.other_end_ids


def read_stated(folder: Path, config: dict[str, Any]) -> dict[str, Any]:
    """Return the folder's generation settings, or refuse one that we cannot honour."""
    stated = config
    if (path := folder / "generation_config.json").exists():  # then config.json gives only the ids it lacks
        stated = {name: config[name] for name in SPECIAL_IDS if name in config} | read_json(path)
    require(stated, begin_suppress_tokens=[], force_bos_token_to_be_generated=False)
    if phrases := [ids for ids in stated.get("bad_words_ids") or () if len(ids) > 1]:
        raise unsupported("bad_words_ids", phrases)
    return stated


def for_encoder_decoder(folder: Path, config: dict[str, Any], vocab: int, positions: int) -> Generation:
    stated = read_stated(folder, config)
    starts = (stated.get(f"{name}_token_id") for name in ("decoder_start", "bos"))
    start = next((token for token in starts if token is not None), stated.get("pad_token_id", NO_TOKEN))
    end, *others = _end_ids(stated)
    banned = _banned_ids(stated, [end, *others])
    if not all(0 <= token < vocab for token in (start, end, *others, *banned)):
        raise ValueError("a special token's id is outside the vocabulary")

    output = stated.get("max_new_tokens") or (stated.get("max_length") or LONGEST_OUTPUT + 1) - 1
    return Generation(
        start_id=start,
        end_id=end,
        other_end_ids=tuple(others),
        first_id=_first_id(stated, vocab),
        banned_ids=banned,
        input_limit=_input_limit(folder, positions),
        output_limit=max(1, min(output, positions, LONGEST_OUTPUT)),
    )


def for_decoder_only(folder: Path, config: dict[str, Any], vocab: int, positions: int) -> Generation:
    stated = read_stated(folder, config)
    end, *others = _end_ids(stated) or [NO_TOKEN]
    return Generation(
        start_id=NO_TOKEN,
        end_id=end,
        other_end_ids=tuple(others),
        first_id=_first_id(stated, vocab),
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


def _first_id(stated: dict[str, Any], vocab: int) -> int | None:
    first = stated.get("forced_bos_token_id")
    if first is not None and first not in range(vocab):
        raise unsupported("forced_bos_token_id", first)
    return first


def _banned_ids(stated: dict[str, Any], ends: list[int]) -> tuple[int, ...]:
    words = [ids[0] for ids in stated.get("bad_words_ids") or () if len(ids) == 1 and ids[0] not in ends]
    return (*words, *(stated.get("suppress_tokens") or ()))


def _input_limit(folder: Path, positions: int) -> int:
    settings = read_json(folder / "tokenizer_config.json", optional=True)
    stated = settings.get("model_max_length", settings.get("max_len"))
    return int(min(stated or positions, positions, LONGEST_INPUT))
