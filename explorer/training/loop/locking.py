"""Claiming --out and --state before any work is done, so that nothing fails at the very end."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from explorer.errors import Problem
from explorer.files.writing import is_occupied
from explorer.training.loop.state_folder import StateFolder


@contextmanager
def claimed(out: Path, state: Path, only_exporting: bool) -> Iterator[None]:
    """Check and lock both folders. An export leaves the state unlocked, so that the run can go on."""
    check_empty(out)
    if os.path.ismount(out):
        raise Problem("mounted_out", folder=out)
    if state.resolve().is_relative_to(out):
        raise Problem("state_in_out")
    if StateFolder(state).holds_something_else():
        raise Problem("not_a_state", folder=state)
    with ExitStack() as locks:
        locks.enter_context(_locked(out.with_name(f".{out.name}.lock"), "--out", out))
        if not only_exporting:
            locks.enter_context(_locked(state / ".lock", "--state", state))
            StateFolder(state).tidy()
        yield


def check_empty(out: Path) -> None:
    if is_occupied(out):
        raise Problem("would_overwrite", folder=out)


@contextmanager
def _locked(file: Path, flag: str, folder: Path) -> Iterator[None]:
    """Hold a lock file. The system drops it when the process ends, so a kill leaves no run locked."""
    made = [parent for parent in file.parents if not parent.exists()]
    if blocker := next((parent for parent in file.parents if parent.is_file()), None):
        raise Problem("inside_a_file", flag=flag, folder=folder, file=blocker)
    lock = FileLock(file, timeout=0)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout as error:
        raise Problem("in_use", flag=flag, folder=folder) from error
    except OSError as error:
        raise Problem("unwritable", flag=flag, folder=folder, reason=error.strerror) from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes the file on release instead
            file.unlink()
        lock.release()
        with suppress(OSError):  # a refused command leaves no empty folders
            for parent in made:
                parent.rmdir()
