"""Reading a checkpoint's files. No file can run code, and each failure names its file.

The parsers are imported late, because the browser lacks them.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.arrays import Array
from explorer.errors import Problem
from explorer.model.backend import HAS_TORCH, as_numpy, xp

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")  # in order of preference
FRAMEWORK = "pt" if HAS_TORCH else "np"  # only torch can read bfloat16


def one_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0][:120]


def refuse_if_import_failed(error: Exception) -> None:
    """Raise a problem that blames the package, if the error is that one did not load."""
    if isinstance(error, ImportError) or type(error).__name__ == "VersionError":  # protobuf's own kind
        raise Problem("broken_package", detail=one_line(error)) from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise Problem("missing_file", file=path.name, folder=path.parent.name)
    try:
        yield
    except MemoryError:
        raise
    except PermissionError as error:
        raise Problem(
            "cannot_open_file", file=path.name, folder=path.parent.name, reason=error.strerror
        ) from error
    except Exception as error:  # each parser fails in its own ways
        refuse_if_import_failed(error)
        raise Problem("damaged_file", file=path.name, folder=path.parent.name) from error


def read_json(path: Path, optional: bool = False) -> dict[str, Any]:
    if optional and not path.exists():
        return {}
    with reading(path):
        return dict(json.loads(path.read_bytes()))


def read_spm(path: Path) -> "SentencePieceProcessor":
    from sentencepiece import SentencePieceProcessor

    with reading(path):
        # As bytes, because SentencePiece cannot open a non-ASCII path on Windows.
        processor = SentencePieceProcessor()
        processor.load_from_serialized_proto(path.read_bytes())
        return processor


def weight_files(folder: Path) -> list[Path]:
    for name in WEIGHT_FILES:
        if (folder / name).exists():
            return [folder / name]
        if (index := folder / f"{name}.index.json").exists():
            shards = read_json(index).get("weight_map", {}).values()
            return [folder / Path(shard).name for shard in sorted(set(shards))]
    return [folder / WEIGHT_FILES[0]]


def read_tensors(folder: Path) -> dict[str, Array]:
    tensors: dict[str, Array] = {}
    for path in weight_files(folder):
        with reading(path):
            if path.suffix == ".safetensors":
                tensors |= _read_safetensors(path)
            else:
                stored = xp.load(path, map_location="cpu", weights_only=True)
                tensors |= {name: stored.pop(name).float().detach().numpy() for name in list(stored)}
    return tensors


def _read_safetensors(path: Path) -> dict[str, Array]:
    from safetensors import safe_open

    def copy_of(name: str) -> Array:
        # The file is opened for each tensor: all that was read of an open one stays in memory too.
        with safe_open(path, FRAMEWORK) as file:
            return as_numpy(xp.asarray(file.get_tensor(name), dtype=xp.float32, copy=True))

    with safe_open(path, FRAMEWORK) as file:
        return {name: copy_of(name) for name in file.keys()}  # noqa: SIM118
