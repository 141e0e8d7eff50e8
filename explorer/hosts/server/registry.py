"""The server's models: those that the teacher named, the bundled ones, and hub models to download."""

import dataclasses
import threading
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from explorer import checkpoints
from explorer.checkpoints import Checkpoint, hub, record
from explorer.checkpoints.sizes import weight_bytes
from explorer.errors import Problem
from explorer.hosts.server.listing import LISTED
from explorer.hosts.server.run_cache import HEADROOM, RunCache
from explorer.inference.registry import ModelEntry, ModelRegistry, task_models


@dataclass
class ServerEntry(ModelEntry):
    cache: RunCache = field(kw_only=True)  # with the memory budget
    downloads: bool = True  # whether a visitor may start its download
    lock: threading.Lock = field(default_factory=threading.Lock)

    def open(self) -> Checkpoint | None:
        """Return the model, or None until it is downloaded."""
        with self.lock:
            if self.checkpoint is None and self.received is None:
                if found := self._load():
                    self.checkpoint = dataclasses.replace(found, name=self.name)
                    self.tasks, self.family = tuple(found.tasks), found.family
                elif not self.downloads:
                    raise Problem("not_fetched", name=self.name)
            return self.checkpoint

    def _load(self) -> Checkpoint | None:
        found = None
        try:
            # Reading the file takes more than the weights do, and cached runs make way for both.
            size = self.reserve()
            allocation = self.cache.allocate(min(size // 2, HEADROOM))
            if size and not allocation:
                raise Problem("busy")
            load = checkpoints.load_folder
            found = load(self.folder) if self.folder else hub.opened(self.name, load)
        finally:
            if found is None:
                self.cache.budget.release(self.name)
        return found

    def reserve(self) -> int:
        """Count its weights against the budget and return their bytes, or refuse it."""
        if self.folder in checkpoints.bundled_folders().values():
            return 0  # they are part of the app
        size = 0
        with suppress(Problem):  # any other fault shows when it is loaded
            if folder := self.folder or hub.cached(self.name):
                copies = 2 if (folder / record.FILE).exists() else 1  # a visitor may ask for it untrained
                size = copies * weight_bytes(folder)
        if size:
            self.cache.budget.hold(self.name, size)
        return size

    def look_inside(self) -> "ServerEntry":
        with suppress(Problem):
            self.described(self.folder or hub.cached(self.name))
        return self

    def request_download(self) -> None:
        """Start the download. Where its size is not yet known, the first request only finds that out."""
        with self.lock:
            if self.downloads and self.folder is None and self.checkpoint is None and self.received is None:
                self.received, self.failure = 0, None
                threading.Thread(target=self._download, daemon=True).start()

    def _download(self) -> None:
        try:
            size_was_stated, sizes = self.size is not None, hub.plan(self.name, self.cache.budget)
            self.size = sum(sizes.values())
            if size_was_stated:
                hub.download(self.name, sizes, lambda received: setattr(self, "received", received))
        except Problem as problem:
            self.failure = problem
        finally:
            self.look_inside().received = None


def server_registry(named: Sequence[str], cache: RunCache, downloads: bool) -> ModelRegistry:
    """Return the registry, with the `named` models first. A URL never starts a download."""
    entries: dict[str, ServerEntry] = {}
    ours = [*(name for name in task_models() if name not in LISTED), *LISTED]
    for model in dict.fromkeys([*named, *ours]):
        entry = ServerEntry(*_located(model, ours, entries), cache=cache, downloads=downloads).look_inside()
        entries[entry.name] = entry
    for name, known in LISTED.items():
        entry = entries[name]
        entry.tasks, entry.size = entry.tasks or known.tasks, known.download_bytes
    preferred = list(entries.values())[: len(dict.fromkeys(named))]
    for entry in preferred:  # or visitors could fill the budget with others first
        with suppress(Problem):
            entry.reserve()
    return ModelRegistry(entries.values(), preferred)


def _located(model: str, reserved: Container[str], taken: Container[str]) -> tuple[str, Path | None]:
    """Return the model's name in menus, and its folder unless it is on the hub."""
    if hub.is_hub_name(model):
        hub.remove_leftovers(model)  # the last server may have been stopped during a download
        return model, None
    bundled = checkpoints.bundled_folders()
    if model in reserved or (model in bundled and not Path(model).exists()):
        return model, bundled.get(model) or Path(model)
    folder = Path(model).expanduser().resolve()
    name = folder.name
    while name in taken or name in reserved:
        name += "+"
    return name, folder
