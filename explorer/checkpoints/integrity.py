"""Whether a model's file is still whole: quickly by its form, or surely by its checksum."""

import hashlib
import json
import re
import zipfile
from functools import lru_cache
from pathlib import Path

from explorer.checkpoints.files import reading, refuse_if_import_failed
from explorer.errors import Problem

CHECKSUMS = "SHA256SUMS"  # in a model's folder, as `sha256sum` writes it
PICKLE_START = b"\x80"  # weights from before torch wrote zip files


def looks_whole(path: Path) -> bool:
    """Return False for a file that is missing, cut short, or the remains of a link. No weights are read."""
    try:
        status = path.stat()
        return status.st_size > 0 and _has_its_form(path, status.st_size, status.st_mtime_ns)
    except Exception as error:  # each parser fails in its own ways
        refuse_if_import_failed(error)
        return False


@lru_cache(maxsize=256)
def _has_its_form(path: Path, *_version: int) -> bool:
    match path.suffix:
        case ".json":
            return isinstance(json.loads(path.read_bytes()), dict)
        case ".safetensors":
            from safetensors import safe_open

            with safe_open(path, "np"):  # its header states the file's length
                return True
        case ".bin":
            with path.open("rb") as file:
                return file.read(1) == PICKLE_START or zipfile.is_zipfile(file)
        case ".spm" | ".model":
            from sentencepiece.sentencepiece_model_pb2 import ModelProto

            # Cut between two pieces, the file still parses; but the normalizer follows the last piece.
            return ModelProto.FromString(path.read_bytes()).HasField("normalizer_spec")
    return True


def differs(path: Path, checksum: str) -> bool:
    """Return whether the file fails a hub checksum: its SHA-256, or git's blob id. Other labels pass."""
    blob = b"blob %d\0" % path.stat().st_size  # git hashes this first, with SHA-1 or SHA-256
    if re.fullmatch("[0-9a-f]{64}", checksum):
        return all(_digest(path, "sha256", start) != checksum for start in (b"", blob))
    return re.fullmatch("[0-9a-f]{40}", checksum) is not None and _digest(path, "sha1", blob) != checksum


def check_listed_sums(folder: Path) -> None:
    """Refuse a folder in which a file differs from its line in `SHA256SUMS`, if it has that list."""
    if not (folder / CHECKSUMS).is_file():
        return
    with reading(folder / CHECKSUMS):
        lines = (folder / CHECKSUMS).read_text(encoding="utf-8")
    for checksum, name in re.findall(r"^([0-9a-f]{64}) [ *]([\w.-]+)$", lines, re.MULTILINE):
        if (path := folder / name).is_file():
            with reading(path):
                found = _digest(path, "sha256")
            if found != checksum:
                raise Problem("failed_checksum", file=name, folder=folder.name, sums=CHECKSUMS)


def _digest(path: Path, algorithm: str, start: bytes = b"") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(
            file, lambda: hashlib.new(algorithm, start, usedforsecurity=False)
        ).hexdigest()


def is_altered(folder: Path) -> bool:
    """Return whether a cached file differs from the checksum that the cache has named it after."""
    links = [path for path in folder.iterdir() if path.is_symlink() and path.is_file()]
    return any(differs(link, link.readlink().name) for link in links)
