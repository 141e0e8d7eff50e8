"""The models that visitors may choose. A URL only picks from this list, and never names a path."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from explorer import checkpoints
from explorer.checkpoints import Checkpoint, families
from explorer.errors import Problem
from explorer.inference.lab.snapshot import TrainingStatus
from explorer.tasks import ALL_TASKS


@dataclass
class ModelEntry:
    """One model in the menu. A host that fetches models subclasses this, and reports its progress here."""

    name: str  # in menus and URLs; never a path
    folder: Path | None  # None for a hub model
    tasks: tuple[str, ...] = ()  # those that it declares; like `family`, empty while unknown
    family: str = ""
    checkpoint: Checkpoint | None = None
    size: int | None = None  # of the download, in bytes
    received: int | None = None  # None unless a download is running
    failure: Problem | None = None  # of the last download
    training: TrainingStatus | None = None  # None unless it is being trained

    def open(self) -> Checkpoint | None:
        """Return the model, or None while it is yet to be downloaded or trained."""
        if self.checkpoint is None:
            if self.folder is None:
                raise Problem("needs_the_app")
            self.checkpoint = replace(checkpoints.load_folder(self.folder), name=self.name)
        return self.checkpoint

    def described(self, folder: Path | None) -> Self:
        """Learn what the menus need from the folder, without its weights. A fault shows when it is opened."""
        with suppress(Problem):
            if folder:
                self.tasks = tuple(checkpoints.declared_tasks(folder))
                self.family = families.identify(folder)[0].family
        return self


class ModelRegistry:
    def __init__(self, entries: Iterable[ModelEntry], preferred: Sequence[ModelEntry] = ()) -> None:
        self.entries = {entry.name: entry for entry in entries}
        self.preferred = preferred  # the teacher named these, so they come before a task's own model

    @classmethod
    def bundled(cls) -> "ModelRegistry":
        folders = checkpoints.bundled_folders()
        names = [name for name in task_models() if name in folders]
        return cls(ModelEntry(name, folders[name]).described(folders[name]) for name in names)

    def add(self, checkpoint: Checkpoint) -> str:
        """Offer a model that is open already, and return its name."""
        name, tasks = checkpoint.name, tuple(checkpoint.tasks)
        self.entries[name] = ModelEntry(name, checkpoint.folder, tasks, checkpoint.family, checkpoint)
        return name

    def find(self, name: str) -> ModelEntry | None:
        """Return the model that a link names, if this host knows of it."""
        return self.entries.get(name)

    def entry(self, name: str) -> ModelEntry:
        """Return a task's own model. One that this host lacks says so when it is opened."""
        return self.entries.get(name) or ModelEntry(name, None)


def task_models() -> list[str]:
    """Return the names of the tasks' own models, in the menu's order."""
    names = (name for task in ALL_TASKS.values() for name in (task.default_model, task.japanese_model))
    return list(dict.fromkeys(filter(None, names)))
