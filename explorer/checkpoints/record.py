"""The record of a model's training, kept beside its weights. `docs/training.md` gives the format."""

import gzip
import json
from pathlib import Path
from typing import Literal, TypedDict

from explorer.checkpoints.files import reading

FILE = "training_record.json.gz"


class Attempt(TypedDict):
    """What the model made of one sentence at one point."""

    text: str
    ids: list[int]
    cross_attention: list[list[list[float]]]  # [layer][target][source], the mean of the heads


class Point(TypedDict):
    step: int
    dev: dict[str, float]
    attempts: dict[str, Attempt]  # by source sentence


class Record(TypedDict):
    version: Literal[1]
    seed: int
    loss: list[tuple[int, float]]  # step, cross-entropy per token
    points: list[Point]
    runs: list[dict[str, float]]  # the recipe of each run that led here


def read_record(folder: Path) -> Record | None:
    if not (folder / FILE).exists():
        return None
    with reading(folder / FILE):
        record: Record = json.loads(gzip.decompress((folder / FILE).read_bytes()))
        if not {"seed", "loss", "points"} <= record.keys():
            raise ValueError("not a training record")
        return record


def write_record(folder: Path, record: Record) -> None:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    (folder / FILE).write_bytes(gzip.compress(text.encode(), mtime=0))
