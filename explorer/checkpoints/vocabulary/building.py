"""A folder's tokenizer, as the class that the folder names would build it."""

import json
from pathlib import Path

from explorer.checkpoints.files import read_json, reading
from explorer.checkpoints.refusals import require, unsupported
from explorer.checkpoints.vocabulary import japanese
from explorer.checkpoints.vocabulary.tokenizer_classes import CLASSES, Document
from explorer.checkpoints.vocabulary.tokenizer_settings import (
    Added,
    Settings,
    added_token,
    listed_tokens,
    named_tokens,
    read_settings,
    special_tokens,
)
from explorer.tokenization import Tokenizer
from explorer.tokenization.fast import FastTokenizer

FAST_FILE = "tokenizer.json"
AS_STORED = "TokenizersBackend"  # the class that follows `tokenizer.json` in everything
OTHER_NAMES = {"PreTrainedTokenizer": AS_STORED, "MT5Tokenizer": AS_STORED}
USUAL_CLASSES = {
    "bert": "BertTokenizer",
    "gpt2": "GPT2Tokenizer",
    "marian": "MarianTokenizer",
    "marian_ablated": "MarianTokenizer",
    "mt5": "T5Tokenizer",
    "qwen3": "Qwen2Tokenizer",
    "t5": "T5Tokenizer",
}


def settings_of(folder: Path) -> Settings:
    """Return the tokenizer's settings, with its `tokenizer_class` and that class's defaults filled in."""
    stored, settings = read_json(folder / "config.json"), read_settings(folder)
    named = settings.get("tokenizer_class") or stored.get("tokenizer_class")
    name = str(named or USUAL_CLASSES.get(stored["model_type"], AS_STORED)).removesuffix("Fast")
    name = "Qwen2Tokenizer" if stored["model_type"] == "qwen2" else OTHER_NAMES.get(name, name)
    defaults = CLASSES[name].defaults if name in CLASSES else {}
    return {**defaults, **settings, "tokenizer_class": name}


def check(folder: Path, own_classes: tuple[str, ...]) -> None:
    """Refuse a tokenizer that we would not split as its makers do. It reads only the settings."""
    settings = settings_of(folder)
    if settings["tokenizer_class"] not in (*CLASSES, AS_STORED, *own_classes):
        raise unsupported("tokenizer_class", settings["tokenizer_class"])
    require(settings, sp_model_kwargs={}, fix_mistral_regex=False, init_inputs=[], fast_tokenizer_files=[])
    if settings["tokenizer_class"] == japanese.CLASS:
        japanese.check(settings)


def read_tokenizer(folder: Path, blank: str | None = None) -> Tokenizer:
    settings = settings_of(folder)
    if settings["tokenizer_class"] == japanese.CLASS:
        return japanese.read_tokenizer(folder, settings)
    path, document, frame = _document(folder, settings)
    document["added_tokens"] = _added_tokens(folder, settings, document)
    with reading(path):
        tokenizer = FastTokenizer(document, blank)
    if frame:
        named = named_tokens(settings)
        tokenizer.opening, tokenizer.closing = (
            [tokenizer.ids[named[role]] for role in roles if role in named] for roles in frame
        )
    return tokenizer


def for_continuing(folder: Path, rows: int) -> tuple[Tokenizer, Tokenizer]:
    """Return a decoder-only model's tokenizers. They add no closing token, which would end the text."""
    tokenizer = read_tokenizer(folder)
    tokenizer.closing = []
    return for_both_sides(tokenizer, rows)


def for_both_sides(tokenizer: Tokenizer, rows: int) -> tuple[Tokenizer, Tokenizer]:
    """Return the tokenizer as source and target, less any special tokens beyond the table's `rows`."""
    beyond = {token_id for token_id in tokenizer.pieces if token_id >= rows}
    reachable = {tokenizer.unknown_id, tokenizer.blank_id, *tokenizer.opening, *tokenizer.closing}
    if beyond - tokenizer.special_ids or beyond & reachable:
        raise ValueError("the vocabulary is larger than the embedding table")
    for token_id in beyond:
        del tokenizer.pieces[token_id]
    return tokenizer, tokenizer


def _document(folder: Path, settings: Settings) -> tuple[Path, Document, tuple[tuple[str, ...], ...] | None]:
    """Return the vocabulary's file, the library's document, and the frame's roles if that lacks them."""
    name, path = settings["tokenizer_class"], folder / FAST_FILE
    known = CLASSES.get(name)
    if known and not path.exists():
        path = folder / known.older_file
        document = known.read_older(path, settings)
        added = ((f"{end}_token",) * bool(settings.get(f"add_{end}_token")) for end in ("bos", "eos"))
        return path, document | known.rules(document, settings), known.frame or tuple(added)
    if not path.exists() and any((folder / one.older_file).exists() for one in CLASSES.values()):
        raise unsupported("tokenizer_class", f"{name}, without {FAST_FILE}")

    document = read_json(path)
    splitting = json.dumps([document.get("pre_tokenizer"), document.get("decoder")])
    if not known or (name == "LlamaTokenizer" and '"ByteLevel"' in splitting):  # Llama 3 is often misnamed
        require(document["model"], dropout=0)
        return path, document, None
    if (kind := document["model"].get("type", known.model)) != known.model:
        raise unsupported("tokenizer_class", f"{name}, with a {kind} vocabulary")
    as_its_class = known.rules(document, settings)
    if "added_tokens_decoder" in settings:
        as_its_class["added_tokens"] = []
    return path, document | as_its_class, known.frame


def _added_tokens(folder: Path, settings: Settings, document: Document) -> list[Added]:
    """Return the added tokens, in the order in which the library will number those that have no id."""
    stored, named = document.get("added_tokens", []), set(named_tokens(settings).values())
    tokens = {token["content"]: token for token in (*stored, *listed_tokens(folder, settings, stored))}
    unnumbered = [added_token(text, special=True) for text in special_tokens(settings)]
    for token in (*unnumbered, *document.pop("own_tokens", ())):
        tokens.setdefault(token["content"], token)
    return [token | {"special": token["special"] or text in named} for text, token in tokens.items() if text]
