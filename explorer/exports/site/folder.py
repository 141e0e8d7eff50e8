"""Writing a site into a folder, where a visitor always finds a whole version: the old one or the new."""

import json
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path

from explorer.errors import Problem
from explorer.files.writing import is_occupied, write_whole

LISTING = "explorer-files.json"  # what an export wrote; nothing else in the folder is ever removed
ENTRY_POINTS = ("service-worker.js", "index.html")  # they name the other files, so they are written last


def check_replaceable(folder: Path) -> None:
    if is_occupied(folder) and not _listed(folder):
        raise Problem("not_a_site", folder=folder)


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """Adds the new version's files, switches to it, and then removes the old version's."""
    check_replaceable(folder)
    old, new, was_there = _listed(folder), set(files), folder.exists()
    previous = {name: (folder / name).read_bytes() for name in ENTRY_POINTS if (folder / name).is_file()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _write_listing(folder, old | new)  # so that the next export clears up after one that was killed
        for name in [*sorted(new - {*ENTRY_POINTS}), *ENTRY_POINTS]:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(folder / name, files[name])
    except BaseException:
        _remove(folder, new - old if old else new | {LISTING})
        for name, data in previous.items():
            write_whole(folder / name, data)
        if not was_there:
            with suppress(OSError):
                folder.rmdir()
        raise
    _remove(folder, old - new)
    _write_listing(folder, new)


def _listed(folder: Path) -> set[str]:
    """Returns the files of an earlier export. A name that leads out of the folder is none of them."""
    try:
        names = json.loads((folder / LISTING).read_bytes())
        return {name for name in names if folder.resolve() in (folder / name).resolve().parents}
    except (OSError, TypeError, ValueError):
        return set()


def _write_listing(folder: Path, names: Set[str]) -> None:
    write_whole(folder / LISTING, json.dumps(sorted(names), indent=0).encode())


def _remove(folder: Path, names: Set[str]) -> None:
    """Removes the files, and each folder that this leaves empty."""
    for name in names:
        with suppress(OSError):
            (folder / name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
