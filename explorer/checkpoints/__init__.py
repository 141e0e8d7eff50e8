"""A name or a folder becomes a model and its tokenizers. `families/` has one reader for each family."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path

from explorer.arrays import Array
from explorer.checkpoints import families, files, integrity
from explorer.checkpoints.budget import Budget
from explorer.checkpoints.bundled import bundled_folders, is_bundled_name
from explorer.checkpoints.checkpoint import Checkpoint
from explorer.checkpoints.prompts import read_tasks
from explorer.checkpoints.reader import explaining_settings
from explorer.errors import Problem
from explorer.files.paths import PRETRAINED
from explorer.model import Config, Part
from explorer.tokenization import Tokenizer

__all__ = ["Budget", "Checkpoint", "bundled_folders", "declared_tasks", "folder_of", "load", "load_folder"]


def load(name_or_folder: str | PathLike[str] | None = None, budget: Budget | None = None) -> Checkpoint:
    """Return the named model. One from the hub is downloaded first, unless it exceeds the `budget`."""
    from explorer.checkpoints import hub  # late, because the browser lacks its packages

    if name_or_folder is None:
        return load_folder(PRETRAINED)
    if not isinstance(name_or_folder, str):
        return load_folder(_expanded(name_or_folder))
    name = name_or_folder
    if hub.is_hub_name(name):
        checkpoint = hub.opened(name, load_folder) or load_folder(hub.download_in_terminal(name, budget))
    elif is_bundled_name(name):
        checkpoint = load_folder(folder_of(name))
    else:
        return load_folder(folder_of(name))
    return dataclasses.replace(checkpoint, name=name)


def folder_of(name: str) -> Path:
    """Return the folder that a bundled model's name, or a path, stands for."""
    if not is_bundled_name(name):
        return _expanded(name)
    if name not in (folders := bundled_folders()):
        raise Problem("no_such_bundled", name=name, names=", ".join(folders))
    return folders[name]


def _expanded(path: str | PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown ~user)


def declared_tasks(folder: Path) -> Mapping[str, str]:
    """Return the model's tasks and their prompts, without reading any weights."""
    reader, stored = families.identify(folder)
    with explaining_settings(folder):
        return read_tasks(folder, reader, stored)


def load_folder(
    folder: Path,
    read_tensors: Callable[[Path], dict[str, Array]] = files.read_tensors,
    read_tokenizers: Callable[[Path, Config], tuple[Tokenizer, Tokenizer]] | None = None,
) -> Checkpoint:
    """Return the model in a folder. The two readers are for `packed.py`, whose files have another format."""
    if not folder.is_dir():
        raise Problem(
            "zipped_folder" if folder.suffix == ".zip" and folder.is_file() else "no_folder", folder=folder
        )
    reader, stored = families.identify(folder)
    integrity.check_listed_sums(folder)
    with explaining_settings(folder):
        config = reader.config(folder, stored)
        model = reader.model(stored, config, read_tensors(folder))
        source, target = (read_tokenizers or reader.tokenizers)(folder, config)
        return Checkpoint(
            name=folder.name,
            folder=folder,
            family=reader.family,
            model=model,
            source=source,
            target=target,
            generation=reader.generation(folder, stored, config),
            tasks=read_tasks(folder, reader, stored),
            left_out=frozenset(map(Part, stored.get("left_out", ()))),
        )
