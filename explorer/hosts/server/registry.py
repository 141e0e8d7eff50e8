"""The models that visitors may choose. A URL only picks from this list, and never starts a download."""

import dataclasses
import threading
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from explorer import checkpoints
from explorer.checkpoints import Budget, Checkpoint, families, hub, record
from explorer.checkpoints.sizes import weight_bytes
from explorer.errors import Problem
from explorer.hosts.server.lab_queue import ROTA, Standing
from explorer.hosts.server.listing import LISTED
from explorer.inference.lab.plan import Plan
from explorer.lesson import comparison
from explorer.lesson.experiments import EXPERIMENTS
from explorer.lesson.navigation.view import View
from explorer.tasks import ALL_TASKS, CHAT, QUESTION, TASKS, TRANSLATE, Typed
from explorer.tasks.toys import IN_THE_LAB
from explorer.training.lab.learning import UPDATES


@dataclass
class Entry:
    name: str  # in menus and URLs; never a path
    folder: Path | None  # None for a hub model
    tasks: tuple[str, ...] = ()  # those that it declares; like `family`, empty while unknown
    family: str = ""
    size: int | None = None  # of the download, in bytes
    received: int | None = None  # None unless a download is running
    failure: Problem | None = None
    checkpoint: Checkpoint | None = None
    standing: Standing | None = None  # None unless it is being trained
    budget: Budget = field(default_factory=Budget)  # a bundled model's is unlimited: room is reserved for it
    downloads: bool = True  # whether a visitor may start its download
    lock: threading.Lock = field(default_factory=threading.Lock)

    def open(self) -> Checkpoint | None:
        """None until it is downloaded."""
        with self.lock:
            if self.checkpoint is None and self.received is None:
                if found := self._load():
                    self.checkpoint = dataclasses.replace(found, name=self.name, budget=self.budget)
                    self.tasks, self.family = tuple(found.tasks), found.family
                elif not self.downloads:
                    raise Problem("not_fetched", name=self.name)
            return self.checkpoint

    def _load(self) -> Checkpoint | None:
        found = None
        try:
            self.reserve()
            load = checkpoints.load_folder
            found = load(self.folder) if self.folder else hub.opened(self.name, load)
        finally:
            if found is None:
                self.budget.release(self.name)
        return found

    def reserve(self) -> None:
        """Counts its weights against the budget, or refuses it. Any other fault shows when it is loaded."""
        size = 0
        with suppress(Problem):
            if folder := self.folder or hub.cached(self.name):
                copies = 2 if (folder / record.FILE).exists() else 1  # a visitor may ask for it untrained
                size = copies * weight_bytes(folder)
        if size:
            self.budget.hold(self.name, size)

    def look_inside(self) -> "Entry":
        """Learns what the menus need, without loading the weights. A fault shows when it is opened."""
        with suppress(Problem):
            if folder := self.folder or hub.cached(self.name):
                self.tasks, self.family = (
                    tuple(checkpoints.declared_tasks(folder)),
                    families.identify(folder)[0].family,
                )
        return self

    def request_download(self) -> None:
        """Where the size is not yet known, the first request only finds it out."""
        with self.lock:
            if self.downloads and self.folder is None and self.checkpoint is None and self.received is None:
                self.received, self.failure = 0, None
                threading.Thread(target=self._download, daemon=True).start()

    def _download(self) -> None:
        try:
            size_was_stated, sizes = self.size is not None, hub.plan(self.name, self.budget)
            self.size = sum(sizes.values())
            if size_was_stated:
                hub.download(self.name, sizes, lambda received: setattr(self, "received", received))
        except Problem as problem:
            self.failure = problem
        finally:
            self.look_inside().received = None


@dataclass
class LabEntry(Entry):
    """A model that its name describes, so that any server can train it again."""

    plan: Plan = field(kw_only=True)

    @classmethod
    def of(cls, plan: Plan) -> "LabEntry":
        return cls(plan.model_name, None, (plan.toy.name,), "marian", plan=plan)

    def open(self) -> Checkpoint | None:
        standing = ROTA.ask(self.plan, UPDATES)
        if standing.failure:
            raise standing.failure
        if standing.moments[-1].step < UPDATES:
            self.standing = standing
        else:
            self.checkpoint = standing.moments[-1].checkpoint
        return self.checkpoint

    def request_download(self) -> None:
        """There is nothing to download."""


class Shelf:
    def __init__(self, listed: list[str], budget: Budget | None = None, downloads: bool = True) -> None:
        self.entries: dict[str, Entry] = {}
        bundled = [
            name for task in ALL_TASKS.values() for name in (task.default_model, task.japanese_model) if name
        ]
        ours = [*(name for name in bundled if name not in LISTED), *LISTED]
        for model in dict.fromkeys([*listed, *ours]):
            entry = self._entry_for(model, ours).look_inside()
            entry.downloads = downloads
            if budget and entry.folder not in checkpoints.bundled_folders().values():
                entry.budget = budget
            self.entries[entry.name] = entry
        for name, known in LISTED.items():
            entry = self.entries[name]
            entry.tasks, entry.size = entry.tasks or known.tasks, known.download_bytes
        self.asked_for = list(self.entries.values())[: len(dict.fromkeys(listed))]
        for entry in self.asked_for:  # or visitors could fill the budget with others first
            with suppress(Problem):
                entry.reserve()

    def add(self, checkpoint: Checkpoint) -> str:
        """One that is open already. Returns its name."""
        name, tasks = checkpoint.name, tuple(checkpoint.tasks)
        self.entries[name] = Entry(name, checkpoint.folder, tasks, checkpoint.family, checkpoint=checkpoint)
        return name

    def choose(self, view: View, lang: str = "") -> tuple[Entry, View]:
        """The model for this view, and the view with its task settled."""
        if point := comparison.point_of(view):
            return self.entries[point.task.default_model], dataclasses.replace(view, task=point.task.name)
        plan, task = Plan.of_model(view.model), _named_task(view)
        entry = self.entries.get(view.model) or (LabEntry.of(plan) if plan else None)
        cannot = entry and task and task not in entry.tasks and ALL_TASKS.keys() & entry.tasks
        if entry is None or cannot:
            entry = self._first_for(task) if task else next(iter(self.entries.values()))
            if task in TASKS and entry.name == TASKS[task].default_model:
                entry = self.entries[TASKS[task].model_for(Typed(view.text or "", view.question or ""), lang)]
        if not task:  # a text with no question is for translating, if this model can
            known = [name for name in entry.tasks if name in ALL_TASKS] or [TRANSLATE.name]
            task = TRANSLATE.name if view.text is not None and TRANSLATE.name in known else known[0]
        return entry, dataclasses.replace(view, task=task)

    def is_open(self, view: View, lang: str) -> bool:
        entry = self.choose(view, lang)[0]
        return entry.checkpoint is not None or (isinstance(entry, LabEntry) and ROTA.has_ended(entry.plan))

    def _first_for(self, task: str) -> Entry:
        """One that the teacher named and that is made for it; or else the task's own."""
        made_for = (one for one in self.asked_for if task in one.tasks[: None if task == CHAT.name else 1])
        own = (
            LabEntry.of(Plan(IN_THE_LAB[task]))
            if task in IN_THE_LAB
            else self.entries[ALL_TASKS[task].default_model]
        )
        return next(made_for, own)

    def request_download(self, view: View) -> None:
        self.choose(view)[0].request_download()

    def _entry_for(self, model: str, reserved: Container[str]) -> Entry:
        if hub.is_hub_name(model):
            hub.remove_leftovers(model)  # the last server may have been stopped during a download
            return Entry(model, None)
        bundled = checkpoints.bundled_folders()
        if model in reserved or (model in bundled and not Path(model).exists()):
            return Entry(model, bundled.get(model) or Path(model))
        folder = Path(model).expanduser().resolve()
        name = folder.name
        while name in self.entries or name in reserved:
            name += "+"
        return Entry(name, folder)


def _named_task(view: View) -> str:
    experiment = EXPERIMENTS.get(view.experiment)
    if experiment and experiment.task:
        return experiment.task.name
    return view.task if view.task in ALL_TASKS else "" if view.question is None else QUESTION.name
