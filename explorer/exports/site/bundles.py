"""Many files in one download. `hosts/browser/scripts/bundles.js` unpacks it."""

import gzip
import json
from collections.abc import Mapping


def bundle(files: Mapping[str, bytes]) -> bytes:
    """Returns, gzipped, the length of a JSON list of the files' names and sizes, that list, and the files.

    It is compressed here because a static host may not do so. The same files always give the same bytes,
    so a visitor does not fetch a model again when a new version is posted.
    """
    names = sorted(files)
    listing = json.dumps([(name, len(files[name])) for name in names]).encode()
    parts = [len(listing).to_bytes(4), listing, *(files[name] for name in names)]
    return gzip.compress(b"".join(parts), compresslevel=6, mtime=0)
