"""Many files in one download. `hosts/browser/scripts/bundles.js` unpacks it."""

import gzip
import json
from collections.abc import Mapping


def bundle(files: Mapping[str, bytes]) -> bytes:
    """Returns, gzipped, a line of JSON with each file's size, and then the files themselves.

    It is compressed here because a static host may not do so. The same files always give the same bytes,
    so a visitor does not fetch a model again when a new version is posted.
    """
    names = sorted(files)
    sizes = json.dumps({name: len(files[name]) for name in names}).encode()
    return gzip.compress(b"".join([sizes, b"\n", *(files[name] for name in names)]), compresslevel=6, mtime=0)
