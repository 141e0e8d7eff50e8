"""What a folder says about its tokenizer, gathered from the small files as `transformers` gathers it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from explorer.checkpoints.files import read_json
from explorer.checkpoints.refusals import require

SETTINGS_FILE = "tokenizer_config.json"
OLDER_FILES = ("special_tokens_map.json", "added_tokens.json")  # read only without `added_tokens_decoder`
LISTS_OF_SPECIAL = ("additional_special_tokens", "extra_special_tokens")

Settings = dict[str, Any]
Added = dict[str, Any]  # a token that is found in a text before it is split, as `tokenizer.json` lists it


def read_settings(folder: Path) -> Settings:
    """Return the tokenizer's settings, with what the older files add to them."""
    settings = read_json(folder / SETTINGS_FILE, optional=True)
    if "added_tokens_decoder" in settings:
        return settings
    return settings | read_json(folder / OLDER_FILES[0], optional=True)


def named_tokens(settings: Settings) -> dict[str, str]:
    """Return the special tokens that have a role, such as `{"eos_token": "</s>"}`."""
    roles = {name: token for name, token in settings.items() if name.endswith("_token")}
    if isinstance(more := settings.get("extra_special_tokens"), dict):
        roles |= more
    return {name: _content(token) for name, token in roles.items() if isinstance(token, str | dict)}


def special_tokens(settings: Settings) -> list[str]:
    """Return the special tokens: those with a role, and then those that are only listed."""
    lists = (settings[name] for name in LISTS_OF_SPECIAL if isinstance(settings.get(name), list))
    return [*named_tokens(settings).values(), *(_content(token) for tokens in lists for token in tokens)]


def listed_tokens(folder: Path, settings: Settings, in_fast_file: Iterable[Added] = ()) -> list[Added]:
    """Return the added tokens that the files give an id, in the order of their ids."""
    if "added_tokens_decoder" in settings:
        by_id = {int(n): token for n, token in settings["added_tokens_decoder"].items()}
    else:
        special, older = special_tokens(settings), read_json(folder / OLDER_FILES[1], optional=True)
        by_id = {n: {"content": text, "special": text in special} for text, n in older.items()}
        by_id |= {token["id"]: token for token in in_fast_file}
    return [added_token(**{**token, "id": n}) for n, token in sorted(by_id.items())]


def added_token(content: str, special: bool = False, **stated: object) -> Added:
    usual = {"id": 0, "single_word": False, "lstrip": False, "rstrip": False, "normalized": not special}
    return {"content": content, "special": special} | {
        name: stated.get(name, value) for name, value in usual.items()
    }


def added_words(folder: Path, settings: Settings) -> dict[str, int]:
    """Return the ordinary added tokens and their ids, for a tokenizer that finds them by text alone."""
    special = special_tokens(settings)
    words = [
        one for one in listed_tokens(folder, settings) if not (one["special"] or one["content"] in special)
    ]
    for word in words:
        require(word, single_word=False)
    return {word["content"]: word["id"] for word in words if word["content"]}


def _content(token: str | Mapping[str, Any]) -> str:
    return token if isinstance(token, str) else token["content"]
