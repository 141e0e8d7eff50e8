"""A finished lab run as one file, so that a host that cannot train can replay it."""

import io
import json
import math
from typing import NamedTuple

import numpy as np

from explorer.errors import Problem
from explorer.inference.lab.plan import Plan
from explorer.inference.lab.snapshot import Snapshot, TrainingStatus
from explorer.tokenization.pure import packing


class StoredRun(NamedTuple):
    status: TrainingStatus
    zipped: bytes  # the trained model's folder, for a student to save


def run_file(run: StoredRun) -> bytes:
    """Return a compressed `.npz` file that holds every snapshot exactly."""
    (snapshots, _, failure), zipped = run
    vocabulary, charsmap = packing.pack(snapshots[0].tokenizer)
    described = {
        "vocabulary": vocabulary,
        "shapes": {name: array.shape for name, array in snapshots[0].weights.items()},
        "measures": [(one.step, one.loss, one.accuracy) for one in snapshots],
        "failure": failure and (failure.key, failure.values),
    }
    weights = np.stack([np.concatenate(list(one.weights.values()), axis=None) for one in snapshots])
    parts = {"described": json.dumps(described).encode(), "charsmap": charsmap, "zipped": zipped}
    file = io.BytesIO()
    np.savez_compressed(
        file,
        allow_pickle=False,
        changes=np.diff(weights.view(np.uint16), axis=0, prepend=np.uint16(0)),  # small, so they compress
        **{name: np.frombuffer(data, np.uint8) for name, data in parts.items()},
    )
    return file.getvalue()


def read_run(plan: Plan, data: bytes) -> StoredRun:
    """Return the run that `run_file` wrote."""
    with np.load(io.BytesIO(data)) as file:
        described, charsmap, zipped = (file[name].tobytes() for name in ("described", "charsmap", "zipped"))
        weights = file["changes"].cumsum(0, np.uint16).view(np.float16)
    facts = json.loads(described)
    tokenizer, shapes = packing.unpack(facts["vocabulary"], charsmap), facts["shapes"]
    ends = np.cumsum(list(map(math.prod, shapes.values())))
    snapshots = []
    for (step, loss, accuracy), row in zip(facts["measures"], weights, strict=True):
        named = {
            name: flat.reshape(shapes[name]) for name, flat in zip(shapes, np.split(row, ends), strict=False)
        }
        snapshots.append(Snapshot(plan, step, loss, accuracy, named, tokenizer))
    failure = facts["failure"] and Problem(facts["failure"][0], **facts["failure"][1])
    return StoredRun(TrainingStatus(tuple(snapshots), failure=failure), zipped)
