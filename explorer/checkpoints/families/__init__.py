"""One file for each family of checkpoints. Each defines a `READER`, and is found by being here."""

import importlib
import pkgutil
from pathlib import Path

from explorer.checkpoints.files import read_json
from explorer.checkpoints.reader import Reader, Stored, explaining_settings, require
from explorer.errors import Problem

READERS: list[Reader] = [
    importlib.import_module(f"{__name__}.{module.name}").READER for module in pkgutil.iter_modules(__path__)
]


def reader_of(model_type: object) -> Reader | None:
    return next((reader for reader in READERS if model_type in reader.model_types), None)


def identify(folder: Path) -> tuple[Reader, Stored]:
    """Refuses what we cannot run, by name. It needs no weights, so it can come before their download."""
    stored = read_json(folder / "config.json")
    reader = reader_of(stored.get("model_type"))
    if reader is None:
        supported = ", ".join(reader.title for reader in READERS)
        raise Problem("unsupported_family", family=stored.get("model_type"), supported=supported)
    with explaining_settings(folder):
        require(stored, quantization_config=None)
        reader.config(folder, stored)
    return reader, stored
