"""One file for each family of checkpoints. Each defines a `READER`, and is found by being here."""

import importlib
import pkgutil
from pathlib import Path

from explorer.checkpoints import generation
from explorer.checkpoints.files import read_json
from explorer.checkpoints.reader import Reader, Stored, explaining_settings
from explorer.checkpoints.refusals import require
from explorer.checkpoints.vocabulary import building
from explorer.checkpoints.vocabulary.tokenizer_settings import SETTINGS_FILE
from explorer.errors import Problem

READERS: list[Reader] = [
    importlib.import_module(f"{__name__}.{module.name}").READER for module in pkgutil.iter_modules(__path__)
]


def reader_of(model_type: object) -> Reader | None:
    return next((reader for reader in READERS if model_type in reader.model_types), None)


def identify(folder: Path) -> tuple[Reader, Stored]:
    """Return the folder's reader and its config.json, or refuse it. The weights need not be there yet."""
    stored = read_json(folder / "config.json")
    reader = reader_of(stored.get("model_type"))
    if reader is None:
        supported = ", ".join(reader.title for reader in READERS)
        raise Problem("unsupported_family", family=stored.get("model_type"), supported=supported)
    stored |= {name: stored[alias] for alias, name in reader.aliases.items() if alias in stored}
    with explaining_settings(folder):
        require(stored, quantization_config=None, per_layer_config={}, pruned_heads={})
        config = reader.config(folder, stored)
        require(stored, is_encoder_decoder=bool(config.encoder_layers and config.decoder_layers))
        if config.decoder_layers:
            require(stored, is_causal=True)
            generation.read_stated(folder, stored)
        if _has_tokenizer_files(folder, reader):  # a download begins with config.json alone
            building.check(folder, reader.own_tokenizers)
    return reader, stored


def _has_tokenizer_files(folder: Path, reader: Reader) -> bool:
    names = [SETTINGS_FILE, *(name for group in reader.tokenizer_files for name in group)]
    return any((folder / name).exists() for name in names)
