"""What `measure` found in a model, kept beside its weights. `docs/commands.md` gives the format."""

import gzip
import hashlib
import json
from contextlib import suppress
from typing import Literal, TypedDict
from weakref import WeakKeyDictionary

import numpy as np

from explorer.checkpoints.checkpoint import Checkpoint
from explorer.checkpoints.files import reading
from explorer.errors import Problem
from explorer.files.writing import write_whole
from explorer.model.backend import as_numpy

FILE = "measurements.json.gz"
VERSION: Literal[1] = 1  # a new section is no new version: readers ignore those that they do not know

HabitName = Literal[
    "previous", "next", "self", "same", "far", "earlier", "later", "word", "start", "end", "spread"
]  # fmt: skip


class HeadRecord(TypedDict):
    habit: HabitName
    share: float  # of the head's rows that follow the habit
    pairs: list[list[int]]  # the ids of a token and of the one that it often looks at


class Measurements(TypedDict):
    version: Literal[1]
    weights: str  # their checksum
    texts: int  # how many the model read
    heads: dict[str, HeadRecord]  # by the head's name, such as `encoder.2.3`
    units: dict[str, list[list[list[int]]]]  # for each stack, [layer][unit]: its top tokens' ids


_found: WeakKeyDictionary[Checkpoint, Measurements | None] = WeakKeyDictionary()


def measurements_of(checkpoint: Checkpoint) -> Measurements | None:
    """Return the measurements of exactly these weights. A missing, damaged or outdated file gives None."""
    if checkpoint not in _found:
        _found[checkpoint] = _read(checkpoint)
    return _found[checkpoint]


def _read(checkpoint: Checkpoint) -> Measurements | None:
    path = checkpoint.folder / FILE
    with suppress(Problem), reading(path):
        found: Measurements = json.loads(gzip.decompress(path.read_bytes()))
        is_whole = found["version"] == VERSION and Measurements.__required_keys__ <= found.keys()
        if is_whole and found["weights"] == checksum(checkpoint):
            return found
    return None


def write_measurements(checkpoint: Checkpoint, measurements: Measurements) -> None:
    text = json.dumps(measurements, separators=(",", ":"))
    write_whole(checkpoint.folder / FILE, gzip.compress(text.encode(), mtime=0))


def checksum(checkpoint: Checkpoint) -> str:
    """Return the SHA-256 of the parameters as loaded, so that it is the same for any format of file."""
    digest = hashlib.sha256()
    for _, parameter in checkpoint.model.named_parameters():
        digest.update(np.ascontiguousarray(as_numpy(parameter), "<f4").data)
    return digest.hexdigest()
