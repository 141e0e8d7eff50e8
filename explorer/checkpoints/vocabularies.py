"""Reading the tokenizer files that several families share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from explorer.checkpoints.files import read_json, reading
from explorer.tokenization import Tokenizer
from explorer.tokenization.fast import FastTokenizer

FAST_FILE = "tokenizer.json"


def read_settings(folder: Path) -> dict[str, Any]:
    return read_json(folder / "tokenizer_config.json", optional=True)


def has_only(folder: Path, older_file: str) -> bool:
    return (folder / older_file).exists() and not (folder / FAST_FILE).exists()


def read_fast(folder: Path, blank: str | None = None, **replaced: object) -> Tokenizer:
    document, settings = read_json(folder / FAST_FILE), read_settings(folder)
    with reading(folder / FAST_FILE):
        return FastTokenizer(document | _rules_of_its_class(document, settings) | replaced, blank)


def _rules_of_its_class(document: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """As in `transformers`, a named class splits words its own way. That shows only around spare spaces."""
    named, spaced = (
        str(settings.get("tokenizer_class")).removesuffix("Fast"),
        settings.get("add_prefix_space"),
    )
    if named == "GPT2Tokenizer":
        return {
            "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": bool(spaced), "trim_offsets": True}
        }
    if named == "LlamaTokenizer" and document["model"].get("byte_fallback"):
        scheme = "never" if spaced is False else "first"
        spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": False}
        return {"normalizer": None, "pre_tokenizer": spaces}
    return {}


def read_older(path: Path, build: Callable[[], Any], blank: str | None = None) -> Tokenizer:
    """`build` makes one of the library's ready-made tokenizers, from the files that came before its own."""
    with reading(path):
        return FastTokenizer(json.loads(build().to_str()), blank)


def for_both_sides(tokenizer: Tokenizer, rows: int) -> tuple[Tokenizer, Tokenizer]:
    """Special tokens beyond the embedding table are harmless, since no text gives them."""
    beyond = {token_id for token_id in tokenizer.pieces if token_id >= rows}
    reachable = {tokenizer.unknown_id, tokenizer.blank_id, *tokenizer.opening, *tokenizer.closing}
    if beyond - tokenizer.special_ids or beyond & reachable:
        raise ValueError("the vocabulary is larger than the embedding table")
    for token_id in beyond:
        del tokenizer.pieces[token_id]
    return tokenizer, tokenizer
