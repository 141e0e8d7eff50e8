import shutil
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from huggingface_hub import constants

from explorer import checkpoints
from explorer.checkpoints import Budget, Checkpoint, hub, integrity
from explorer.errors import Problem


def main(arguments: Namespace) -> None:
    name = arguments.model
    if (arguments.source or arguments.to) and not hub.is_hub_name(name):
        raise Problem("not_a_hub_name", name=name)
    if arguments.source:
        carried = hub.cached(name, arguments.source.expanduser())
        if carried is None:
            raise Problem("not_carried", name=name, folder=arguments.source)
        _copy(carried, Path(constants.HF_HUB_CACHE))
    checkpoint = _whole(name, Budget(arguments.memory))
    print(f"{checkpoint.name} is ready for use offline, in {checkpoint.folder}")
    if arguments.to:
        if not (downloaded := hub.cached(name)):
            raise Problem("not_a_hub_name", name=name)
        _copy(downloaded, arguments.to.expanduser())
        print(f"Carry the folder {arguments.to} to the other computer, and there use fetch with --from.")


def _whole(name: str, budget: Budget) -> Checkpoint:
    """Other commands trust a download that opens. This one compares its checksums too."""
    if hub.is_hub_name(name) and (folder := hub.cached(name)):
        hub.remove_leftovers(name)
        if not integrity.is_altered(folder):
            with suppress(Problem):  # on Windows the cache holds no checksums, so the hub is asked
                return checkpoints.load(name, budget)
        hub.download_in_terminal(name, budget)
    return checkpoints.load(name, budget)


def _copy(snapshot: Path, cache: Path) -> None:
    """From one cache to another, as plain files: a USB stick cannot hold a cache's links."""
    repository = cache / snapshot.parent.parent.name
    folder = repository / "snapshots" / snapshot.name
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for path in hub.model_files(snapshot):
            shutil.copyfile(path, folder / "copying").replace(folder / path.name)
    finally:
        (folder / "copying").unlink(missing_ok=True)
    (repository / "refs").mkdir(exist_ok=True)
    (repository / "refs" / "main").write_text(snapshot.name)
