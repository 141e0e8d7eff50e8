"""Downloads, through `huggingface_hub` and its cache. It is imported late, to keep starts quick."""

import errno
import io
import json
import re
import ssl
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import responses
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock
from tqdm import tqdm

from explorer.checkpoints import families, files, integrity
from explorer.checkpoints.budget import Budget
from explorer.checkpoints.bundled import is_bundled_name
from explorer.checkpoints.sizes import weight_bytes
from explorer.errors import Problem
from explorer.locales import say

HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
SMALL_FILES = {"generation_config.json", "tokenizer_config.json"}.union(
    *(group for reader in families.READERS for group in (*reader.tokenizer_files, reader.optional_files))
)
PATIENCE = 15  # seconds to wait for the hub's first answer
# The problems that lie with the network or the disk, not with the model that was asked for.
TRY_LATER = {
    "no_network",
    "interrupted",
    "hub_blocked",
    "hub_busy",
    "hub_refused",
    "damaged_download",
    "cache_unwritable",
}

Loaded = TypeVar("Loaded")


def is_hub_name(name: str) -> bool:
    """Return whether this names a model on the hub. A folder of the same name wins."""
    return HUB_NAME.fullmatch(name) is not None and not Path(name).exists() and not is_bundled_name(name)


def cached(name: str, cache: Path | None = None) -> Path | None:
    """Return the model's folder in the cache, if its files are all there and look whole. It stays offline."""
    folder = _snapshot(name, cache)
    if folder is None:
        return None
    try:
        whole = all(map(integrity.looks_whole, model_files(folder)))
        family = files.read_json(folder / "config.json").get("model_type", "")
    except Problem as problem:
        if problem.key == "broken_package":
            raise
        return None
    return folder if whole and _has_tokenizer(family, {path.name for path in folder.iterdir()}) else None


def opened(name: str, load: Callable[[Path], Loaded]) -> Loaded | None:
    """Return `load` of the cached folder, or None if the model must first be downloaded or mended."""
    folder = cached(name)
    if folder is None:
        return None
    try:
        return load(folder)
    except Problem as problem:
        has_checksums = (folder / "config.json").is_symlink()
        if integrity.is_altered(folder) if has_checksums else problem.key == "damaged_file":
            return None
        raise


def model_files(folder: Path) -> list[Path]:
    """Return the files that we read. Other programs keep more in the same folder."""
    small = [path for path in sorted(folder.iterdir()) if path.name in SMALL_FILES]
    weights = files.weight_files(folder)
    index = [] if weights[0].name in files.WEIGHT_FILES else sorted(folder.glob("[!.]*.index.json"))
    return [folder / "config.json", *small, *index, *weights]


def _snapshot(name: str, cache: Path | None = None) -> Path | None:
    from huggingface_hub import errors, try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", cache_dir=cache)
    except errors.HFValidationError as error:
        raise Problem("no_such_model", name=name) from error
    return Path(config).parent if isinstance(config, str) else None


def _has_tokenizer(model_type: str, present: set[str]) -> bool:
    """Return whether these files hold a tokenizer. An unknown family passes, to be refused by name later."""
    reader = families.reader_of(model_type)
    return reader is None or any(present.issuperset(group) for group in reader.tokenizer_files)


def plan(name: str, budget: Budget | None = None) -> dict[str, int]:
    """Return the files to download, with their sizes in bytes; or refuse a model that could not open."""
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url

    with _explained(name, "damaged_download" if _snapshot(name) else "no_network"):
        listing = HfApi().model_info(name, files_metadata=True, timeout=PATIENCE).siblings or []
        sizes = {file.rfilename: file.size for file in listing}
        if "config.json" not in sizes:
            raise Problem("not_on_hub", name=name, file="config.json")
        folder = _fetch(name, "config.json", lambda _: None).parent
        model_type = files.read_json(folder / "config.json").get("model_type", "")
        reader = families.reader_of(model_type) or families.identify(folder)[0]  # which refuses it by name
        if not _has_tokenizer(model_type, set(sizes)):
            choices = " / ".join(" + ".join(group) for group in reader.tokenizer_files)
            raise Problem("no_tokenizer", name=name, files=choices)
        # The weights come last, so that their presence shows that the download finished.
        wanted = [*sorted(SMALL_FILES & sizes.keys()), *_weights_among(list(sizes), name)]
        for file in sizes.keys() & {"generation_config.json", "tokenizer_config.json"}:
            _fetch(name, file, lambda _: None)
        families.identify(folder)  # only now, since it reads those two as well
        if budget:
            budget.check(name, weight_bytes(folder))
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
    raise Problem("not_on_hub", name=name, file=" / ".join(files.WEIGHT_FILES))


def download(name: str, sizes: dict[str, int], progress: Callable[[int], object]) -> Path:
    """Download what is missing or damaged, and return the folder. `progress` gets the bytes so far."""
    finished = shown = 0

    def report(received: int) -> None:
        # Xet counts a file on two bars, as it arrives and as it is written, and a retry starts again at 0.
        nonlocal shown
        shown = max(shown, finished + min(received, size))
        progress(shown)

    remove_leftovers(name)
    with _explained(name, "interrupted"):
        for file, size in sizes.items():
            path = _fetch(name, file, report)
            report(size)
            finished += size
    return path.parent


def remove_leftovers(name: str) -> None:
    """Delete the partial files of downloads that were killed. The hub's client would never resume them."""
    from huggingface_hub import constants

    cache, repository = Path(constants.HF_HUB_CACHE), f"models--{name.replace('/', '--')}"
    for partial in (cache / repository / "blobs").glob("*.*.incomplete"):
        lock = cache / ".locks" / repository / f"{partial.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, timeout=0):  # a download that is running holds it
            partial.unlink()


def download_in_terminal(name: str, budget: Budget | None = None) -> Path:
    sizes = plan(name, budget)
    total = sum(sizes.values())
    print(say("en", "download.starting", name=name, megabytes=round(total / 1e6)), file=sys.stderr)
    with tqdm(total=total, unit="B", unit_scale=True, leave=False, disable=None) as bar:
        return download(name, sizes, lambda done: bar.update(done - bar.n))


def _fetch(name: str, file: str, progress: Callable[[int], object]) -> Path:
    """Return the path of one downloaded file. A cached one is checked, since the hub's client trusts it."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    reporter = _reporter(progress)
    path = Path(hf_hub_download(name, file, tqdm_class=reporter))
    if not reporter.was_used and (
        not integrity.looks_whole(path)
        or integrity.differs(path, get_hf_file_metadata(hf_hub_url(name, file)).etag or "")
    ):
        if not path.is_symlink():  # older clients replace only what a link points to
            path.unlink()
        path = Path(hf_hub_download(name, file, tqdm_class=reporter, force_download=True))
    if not integrity.looks_whole(path):
        raise Problem("damaged_on_hub", name=name, file=file)
    return path


def _reporter(progress: Callable[[int], object]) -> Any:
    """Return a tqdm class that calls `progress`, since the hub's client reports to nothing else."""

    class Reporter(tqdm):  # type: ignore[type-arg]
        was_used = False

        def __init__(self, *_: object, total: int | None = None, initial: int = 0, **__: object) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())
            Reporter.was_used = True

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(int(self.n))

    return Reporter


@contextmanager
def _explained(name: str, network_problem: str) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        if "folder" in problem.values:  # the cache names it after a commit
            problem.values["folder"] = name
        raise
    except Exception as error:  # the hub passes on its HTTP client's many errors, often wrapped
        files.refuse_if_import_failed(error)
        cause: BaseException | None = error
        while cause and not _diagnosis(cause):
            cause = cause.__cause__ or cause.__context__
        answer = f"{_status(cause)} {responses.get(_status(cause), '')}".strip()
        raise Problem(_diagnosis(cause) or network_problem, name=name, answer=answer) from error


def _status(error: BaseException | None) -> int:
    """Return the HTTP status that the error reports, or 0."""
    return getattr(getattr(error, "response", None), "status_code", 0)


def _diagnosis(error: BaseException | None) -> str | None:
    from huggingface_hub import errors

    status = _status(error)
    if isinstance(error, errors.GatedRepoError):
        return "gated_model"
    if status == 401:  # the hub does not say whether a name is unknown or private
        return "bad_token" if "Invalid credentials" in str(error) else "no_such_model"
    if status == 404 or isinstance(error, (errors.RepositoryNotFoundError, errors.DisabledRepoError)):
        return "no_such_model"
    if status in (408, 429) or 500 <= status <= 510:  # 511 is a network's sign-in page
        return "hub_busy"
    if 400 <= status < 500 and status not in (403, 407, 451):  # a filter refuses with these three
        return "hub_refused"
    # Something else answered for the hub: with a refusal, its own page, or its own certificate.
    impostors = (
        json.JSONDecodeError,
        UnicodeDecodeError,
        errors.FileMetadataError,
        ssl.SSLCertVerificationError,
    )
    if status or isinstance(error, impostors) or type(error).__name__ == "ProxyError":
        return "hub_blocked"
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS):
        return "cache_unwritable"
    return None
