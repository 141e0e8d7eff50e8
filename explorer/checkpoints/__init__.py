"""A folder or hub name becomes a model and its tokenizers. One file describes each family."""

import dataclasses
from os import PathLike
from pathlib import Path

from explorer.checkpoints import files, hub, marian, t5
from explorer.checkpoints.checkpoint import Checkpoint
from explorer.errors import Problem
from explorer.files.paths import PRETRAINED

__all__ = ["Checkpoint", "load", "load_folder"]

READERS = {"marian": marian.read, "t5": t5.read}


def load(name_or_folder: str | PathLike[str] | None = None) -> Checkpoint:
    if name_or_folder is None:
        return load_folder(PRETRAINED)
    if isinstance(name_or_folder, str) and hub.is_hub_name(name_or_folder):
        folder = hub.cached(name_or_folder) or hub.download_in_terminal(name_or_folder)
        return dataclasses.replace(load_folder(folder), name=name_or_folder)
    return load_folder(Path(name_or_folder).expanduser())


def load_folder(folder: Path) -> Checkpoint:
    if not folder.is_dir():
        raise Problem("no_folder", folder=folder)
    config = files.read_config(folder)
    try:
        return READERS[config["model_type"]](folder, config)
    except (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise Problem("damaged_settings", folder=folder.name, detail=files.one_line(error)) from error
