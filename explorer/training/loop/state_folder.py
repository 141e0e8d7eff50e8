"""The folder that holds a run: its latest state, and weights from along the way."""

import io
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from explorer.errors import Problem
from explorer.files.writing import write_whole
from explorer.training.loop.state import VERSION, State

STATE = "state.pt"
SNAPSHOTS = "snapshots"


@dataclass(frozen=True)
class StateFolder:
    folder: Path

    def holds_something_else(self) -> bool:
        if not self.folder.is_dir():
            return self.folder.exists()
        names = {path.name for path in self.folder.iterdir() if not path.name.startswith(".")}
        ours = all(path.stem.isdecimal() for path in self.folder.glob(f"{SNAPSHOTS}/[!.]*"))
        return STATE not in names and not (ours and names <= {SNAPSHOTS, "state.partial"})

    def load_state(self) -> State | None:
        path = self.folder / STATE
        if not path.exists():
            return None
        stored = self._load(path)
        if stored.get("version", 1) not in range(VERSION + 1):
            raise Problem("newer_state", folder=self.folder)
        try:
            return State.restored(stored)
        except (KeyError, TypeError, ValueError) as error:
            raise Problem("damaged_state", file=path, folder=self.folder) from error

    def save_state(self, state: State) -> None:
        _save(state.stored(), self.folder / STATE)

    def what_is_saved(self) -> Problem:
        if state := self.load_state():
            return Problem(
                "saved", step=state.progress["step"], steps=state.settings.steps, folder=self.folder
            )
        return Problem("nothing_saved")

    def snapshot_steps(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob(f"{SNAPSHOTS}/[0-9]*.pt"))

    def load_snapshot(self, step: int) -> dict[str, Tensor]:
        return self._load(self.folder / SNAPSHOTS / f"{step}.pt")

    def save_snapshot(self, step: int, weights: dict[str, Tensor]) -> None:
        halved = {name: tensor.half() for name, tensor in weights.items()}
        _save(halved, self.folder / SNAPSHOTS / f"{step}.pt")

    def tidy(self) -> None:
        """Remove what a kill left half written, and snapshots whose state is gone."""
        for path in [*self.folder.glob(f".{STATE}.*.partial"), *self.folder.glob(f"{SNAPSHOTS}/.*.partial")]:
            path.unlink()
        if not (self.folder / STATE).exists() and (self.folder / SNAPSHOTS).exists():
            shutil.rmtree(self.folder / SNAPSHOTS)

    def _load(self, path: Path) -> dict[str, Any]:
        with path.open("rb") as file:
            try:
                return dict(torch.load(file, map_location="cpu", weights_only=True))
            except Exception as error:  # the unpickler fails in many ways
                raise Problem("damaged_state", file=path, folder=self.folder) from error


def _save(value: dict[str, Any], path: Path) -> None:
    data = io.BytesIO()  # straight to a file, torch would hide why the write failed
    torch.save(value, data)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, data.getvalue())
