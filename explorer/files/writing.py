"""Writing a user's file whole or not at all, and never over one that holds something else."""

import os
from collections.abc import Callable
from pathlib import Path

from explorer.errors import Problem


def check_replaceable(path: Path, is_same_kind: Callable[[Path], bool]) -> None:
    if path.is_file() and path.stat().st_size and not is_same_kind(path):
        raise Problem("other_kind", file=path)


def is_occupied(folder: Path) -> bool:
    return folder.exists() and (not folder.is_dir() or any(folder.iterdir()))


def write_whole(path: Path, data: bytes) -> None:
    """Write a file under another name and rename it, so that a full disk or a kill leaves the old one."""
    if path.exists() and not path.is_file():  # a pipe or a device has nothing to lose
        path.write_bytes(data)
        return
    real = path.resolve()
    aside = real.with_name(f".{real.name}.{os.getpid()}.partial")
    try:
        aside.write_bytes(data)
        aside.replace(real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        aside.unlink(missing_ok=True)
