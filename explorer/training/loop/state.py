"""Everything that it takes to resume a run. `docs/training.md` gives the format."""

import dataclasses
import hashlib
from dataclasses import dataclass
from typing import Any, TypedDict

from explorer.checkpoints.record import Record
from explorer.training.data.corpus import Row
from explorer.training.loop.trainer import Progress
from explorer.training.settings import Settings

VERSION = 2
READING = 3  # raise it when the same file would give other examples, and add to earlier_readings.py
TokenizerFiles = dict[str, bytes]  # by file name


class Origin(TypedDict):
    """The finished model that a run continues. Version 1 did not note which it was."""

    folder: str | None
    digest: str | None  # of its weights


@dataclass
class State:
    task: str
    settings: Settings
    fingerprint: str  # of the examples
    reading: int  # which rules for reading the file gave them
    tokenizer: TokenizerFiles
    origin: Origin | None
    earlier: Record | None  # what this run's record starts with
    first_step: int  # updates that the model had before this run
    position: tuple[int, int]  # the epoch, and the slices already used from it
    losses: list[float]
    progress: Progress

    def stored(self) -> dict[str, Any]:
        """Return the state as plain values and tensors, so that loading it runs no code."""
        return vars(self) | {"version": VERSION, "settings": dataclasses.asdict(self.settings)}

    @staticmethod
    def restored(stored: dict[str, Any]) -> "State":
        values = dict(stored if "version" in stored else _from_version_1(stored))
        del values["version"]
        values["settings"] = Settings(**values["settings"])
        return State(**values)


def fingerprint(rows: list[Row]) -> str:
    return hashlib.sha256(repr(rows).encode()).hexdigest()


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    earlier = old.get("earlier")
    return {
        "version": 2,
        "task": "translate",
        "settings": old["recipe"],
        "fingerprint": old["fingerprint"],
        "reading": 1,
        "tokenizer": dict(zip(("source.spm", "target.spm"), old["spm"], strict=True)),
        "origin": Origin(folder=None, digest=None) if "earlier" in old else None,
        "earlier": earlier,
        "first_step": earlier["points"][-1]["step"] if earlier else 0,
        "position": old["position"],
        "losses": old["losses"],
        "progress": old["trainer"],
    }
