"""The models that visitors may choose. A URL only picks from this list, and never starts a download."""

import dataclasses
import threading
from dataclasses import dataclass, field
from pathlib import Path

from explorer import checkpoints
from explorer.checkpoints import Checkpoint, files, hub
from explorer.errors import Problem
from explorer.files.paths import PRETRAINED
from explorer.lesson.request import asks_question
from explorer.lesson.view import View
from explorer.tasks import question as questions

BUNDLED = "bundled"
DEFAULT_MODEL_BYTES = 244_000_000  # known beforehand, so that showing it needs no network


@dataclass
class Entry:
    name: str  # in menus and URLs; never a path
    folder: Path | None  # None for a hub model
    size: int | None = None  # of the download, in bytes
    received: int | None = None  # None unless a download is running
    failure: Problem | None = None
    checkpoint: Checkpoint | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def open(self) -> Checkpoint | None:
        """None until it is downloaded."""
        with self.lock:
            if (
                self.checkpoint is None
                and self.received is None
                and (folder := self.folder or hub.cached(self.name))
            ):
                self.checkpoint = dataclasses.replace(checkpoints.load_folder(folder), name=self.name)
            return self.checkpoint

    @property
    def family(self) -> str:
        """Empty while unknown."""
        if self.checkpoint:
            return self.checkpoint.family
        if self.name in (BUNDLED, questions.DEFAULT_MODEL):
            return "marian" if self.name == BUNDLED else "t5"
        try:
            folder = self.folder or hub.cached(self.name)
            return str(files.read_json(folder / "config.json").get("model_type")) if folder else ""
        except Problem:
            return ""

    def request_download(self) -> None:
        """Where the size is not yet known, the first request only finds it out."""
        with self.lock:
            if self.folder is None and self.checkpoint is None and self.received is None:
                self.received, self.failure = 0, None
                threading.Thread(target=self._download, daemon=True).start()

    def _download(self) -> None:
        try:
            size_was_stated, sizes = self.size is not None, hub.plan(self.name)
            self.size = sum(sizes.values())
            if size_was_stated:
                hub.download(self.name, sizes, lambda received: setattr(self, "received", received))
        except Problem as problem:
            self.failure = problem
        finally:
            self.received = None


class Shelf:
    def __init__(self, listed: list[str]) -> None:
        self.entries: dict[str, Entry] = {}
        for model in dict.fromkeys(listed):
            if hub.is_hub_name(model):
                self.entries[model] = Entry(model, None)
                continue
            folder = Path(model).expanduser().resolve()
            name = folder.name
            while name in self.entries or name == BUNDLED:
                name += "+"
            self.entries[name] = Entry(name, folder)
        self.entries[BUNDLED] = Entry(BUNDLED, PRETRAINED)
        self.entries.setdefault(
            questions.DEFAULT_MODEL, Entry(questions.DEFAULT_MODEL, None)
        ).size = DEFAULT_MODEL_BYTES

    def choose(self, view: View) -> tuple[Entry, View]:
        """The model for this view, and the view with its task settled."""
        asked = self.entries.get(view.model)
        suitable = {"question": "t5", "translate": "marian"}.get(
            "question" if asks_question(view) else view.task
        )
        if asked is None or (suitable == "t5" and asked.family == "marian"):
            asked = next(entry for entry in self.entries.values() if suitable in (None, entry.family))
        if not view.task and view.text is None and asked.family == "t5":
            view = dataclasses.replace(view, task="question")
        return asked, view

    def request_download(self, view: View) -> None:
        self.choose(view)[0].request_download()
