"""A bundled model as files that a browser can open, with NumPy and pure Python alone."""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from explorer import checkpoints
from explorer.arrays import Array
from explorer.checkpoints import Checkpoint, files, record
from explorer.model import Config
from explorer.tokenization import Tokenizer
from explorer.tokenization.pure import packing

WEIGHTS, VOCABULARY = "weights.npz", "vocabulary.json"
RULES = ("source.rules", "target.rules")  # the second only where it differs


def pack(name: str) -> dict[str, bytes]:
    """Return the files of a bundled model, by name, for `load_packed`."""
    checkpoint = checkpoints.load(name)
    folder, weights = checkpoint.folder, io.BytesIO()
    tensors = files.read_tensors(folder)
    np.savez(weights, allow_pickle=False, **{key: one.astype(np.float16) for key, one in tensors.items()})
    source, target = packing.pack(checkpoint.source), packing.pack(checkpoint.target)
    assert source.vocabulary == target.vocabulary  # only their spelling rules may differ
    return {
        **{
            path.name: path.read_bytes() for path in (*folder.glob("*config.json"), *folder.glob(record.FILE))
        },
        WEIGHTS: weights.getvalue(),
        VOCABULARY: json.dumps(source.vocabulary, ensure_ascii=False, separators=(",", ":")).encode(),
        **dict(zip(RULES, dict.fromkeys((source.charsmap, target.charsmap)), strict=False)),
    }


def load_packed(name: str, folder: Path) -> Checkpoint:
    """Return the model whose files, from `pack`, have been written into the folder."""
    return replace(checkpoints.load_folder(folder, _read_tensors, _read_tokenizers), name=name)


def _read_tensors(folder: Path) -> dict[str, Array]:
    with files.reading(folder / WEIGHTS), np.load(folder / WEIGHTS) as stored:
        return {key: half.astype(np.float32) for key, half in stored.items()}


def _read_tokenizers(folder: Path, _config: Config) -> tuple[Tokenizer, Tokenizer]:
    vocabulary, paths = files.read_json(folder / VOCABULARY), [folder / name for name in RULES]
    sides = [packing.unpack(vocabulary, path.read_bytes()) for path in paths if path.exists()]
    return sides[0], sides[-1]
