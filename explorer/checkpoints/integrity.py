"""Whether a downloaded file is still whole: quickly by its form, or surely by its checksum."""

import hashlib
import json
import re
import zipfile
from functools import lru_cache
from pathlib import Path

from safetensors import safe_open

PICKLE_START = b"\x80"  # weights from before torch wrote zip files


def looks_whole(path: Path) -> bool:
    """False for a file that is missing, cut short, or what is left of a link. Reads no weights."""
    try:
        status = path.stat()
        return status.st_size > 0 and _has_its_form(path, status.st_size, status.st_mtime_ns)
    except Exception:  # each parser fails in its own ways
        return False


@lru_cache(maxsize=256)
def _has_its_form(path: Path, *_version: int) -> bool:
    match path.suffix:
        case ".json":
            return isinstance(json.loads(path.read_bytes()), dict)
        case ".safetensors":
            with safe_open(path, "pt"):  # its header states the file's length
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
    """The hub gives large files a SHA-256, and small ones git's SHA-1. Other labels prove nothing."""
    if re.fullmatch("[0-9a-f]{64}", checksum):
        digest = hashlib.sha256()
    elif re.fullmatch("[0-9a-f]{40}", checksum):
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    else:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() != checksum


def is_altered(folder: Path) -> bool:
    """Needs no network, since the cache links each file to one named after its checksum."""
    links = [path for path in folder.iterdir() if path.is_symlink() and path.is_file()]
    return any(differs(link, link.readlink().name) for link in links)
