"""The models that come with the program: `bundled`, and `bundled-NAME` for each folder beside its files."""

import re
from pathlib import Path

from explorer.files.paths import PRETRAINED

NAME = re.compile(r"bundled(-[\w.-]+)?", re.ASCII)


def bundled_folders() -> dict[str, Path]:
    others = sorted(config.parent for config in PRETRAINED.glob("*/config.json"))
    return {"bundled": PRETRAINED} | {f"bundled-{folder.name}": folder for folder in others}


def is_bundled_folder(folder: Path, name: str) -> bool:
    """Return whether this is the folder of the bundled model `name`, however its path is spelled."""
    return folder.resolve() == (PRETRAINED / name.removeprefix("bundled").removeprefix("-")).resolve()


def is_bundled_name(name: str) -> bool:
    """Return whether this has the form of a bundled model's name. A folder of the same name wins."""
    return NAME.fullmatch(name) is not None and not Path(name).is_dir()
