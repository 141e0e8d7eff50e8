"""The folder that holds an unfinished run: its latest state, and weights from along the way."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from explorer.checkpoints.files import reading


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def load_state(self) -> dict[str, Any] | None:
        path = self.folder / "state.pt"
        return _load(path) if path.exists() else None

    def save_state(self, state: dict[str, Any]) -> None:
        _save(state, self.folder / "state.pt")

    def snapshot_steps(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("snapshots/*.pt"))

    def load_snapshot(self, step: int) -> dict[str, Tensor]:
        return _load(self.folder / "snapshots" / f"{step}.pt")

    def save_snapshot(self, step: int, weights: dict[str, Tensor]) -> None:
        _save(
            {name: tensor.half() for name, tensor in weights.items()},
            self.folder / "snapshots" / f"{step}.pt",
        )


def _save(value: dict[str, Any], path: Path) -> None:
    """Written aside, then renamed, so that a kill never leaves half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_suffix(".partial")
    torch.save(value, aside)
    aside.replace(path)


def _load(path: Path) -> dict[str, Any]:
    with reading(path):
        return dict(torch.load(path, map_location="cpu", weights_only=True))
