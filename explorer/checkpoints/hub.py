"""Downloads, through `huggingface_hub` and its cache. It is imported late, to keep starts quick."""

import errno
import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from explorer.checkpoints import files
from explorer.errors import Problem
from explorer.locales import say

HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
TOKENIZER_FILES = (("source.spm", "target.spm", "vocab.json"), ("spiece.model",), ("tokenizer.json",))
SMALL_FILES = {"generation_config.json", "tokenizer_config.json", "target_vocab.json"}.union(*TOKENIZER_FILES)
PATIENCE = 15  # seconds to wait for the hub's first answer


def is_hub_name(name: str) -> bool:
    """A folder of the same name wins."""
    return HUB_NAME.fullmatch(name) is not None and not Path(name).exists()


def cached(name: str) -> Path | None:
    """The model's folder in the cache, if it is all there. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json")
    except ValueError as error:
        raise Problem("no_such_model", name=name) from error
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_tokenizer = any(all((folder / file).exists() for file in group) for group in TOKENIZER_FILES)
    return folder if has_tokenizer and all(path.exists() for path in files.weight_files(folder)) else None


def plan(name: str) -> dict[str, int]:
    """The files to download, with their sizes in bytes. Another family is refused here."""
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url

    with _explained(name, "no_network"):
        listing = HfApi().model_info(name, files_metadata=True, timeout=PATIENCE).siblings or []
        sizes = {file.rfilename: file.size for file in listing}
        if "config.json" not in sizes:
            raise Problem("missing_file", file="config.json", folder=name)
        config = hf_hub_download(name, "config.json", tqdm_class=_reporter(lambda _: None))
        files.read_config(Path(config).parent)
        # The weights come last, so that their presence shows that the download finished.
        wanted = [*sorted(SMALL_FILES & sizes.keys()), *_weights_among(list(sizes), name)]
        # Mirrors may list files without their sizes.
        return {
            file: sizes[file] or get_hf_file_metadata(hf_hub_url(name, file)).size or 0 for file in wanted
        }


def _weights_among(listed: list[str], name: str) -> list[str]:
    for whole in files.WEIGHT_FILES:
        stem, suffix = whole.split(".")
        pattern = re.compile(rf"{stem}(-\d+-of-\d+)?\.{suffix}(\.index\.json)?")
        if weights := [file for file in listed if pattern.fullmatch(file)]:
            return weights
    raise Problem("missing_file", file=files.WEIGHT_FILES[0], folder=name)


def download(name: str, sizes: dict[str, int], progress: Callable[[int], object]) -> Path:
    """Calls `progress` with the bytes received so far."""
    from huggingface_hub import hf_hub_download

    finished = 0
    with _explained(name, "interrupted"):
        for file, size in sizes.items():
            path = hf_hub_download(name, file, tqdm_class=_reporter(progress, finished))
            finished += size
            progress(finished)
    return Path(path).parent


def download_in_terminal(name: str) -> Path:
    sizes = plan(name)
    total = sum(sizes.values())
    print(say("en", "download.starting", name=name, megabytes=round(total / 1e6)), file=sys.stderr)
    with tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None) as bar:
        return download(name, sizes, lambda done: bar.update(done - bar.n))


def _reporter(progress: Callable[[int], object], before: int = 0) -> Any:
    """The hub reports progress only to a tqdm class."""

    class Reporter(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: object, total: int | None = None, initial: int = 0, **__: object) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(before + int(self.n))

    return Reporter


@contextmanager
def _explained(name: str, network_problem: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except Problem:
        raise
    except Exception as error:  # the hub passes on its HTTP client's many errors
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
            raise Problem("no_such_model", name=name) from error
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise Problem("cache_unwritable", name=name) from error
        raise Problem(network_problem, name=name) from error
