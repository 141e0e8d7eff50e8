"""What `explorer.learn` takes and returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.checkpoints import Checkpoint
from explorer.errors import Problem
from explorer.files.writing import is_occupied
from explorer.hosts.notebook import arguments
from explorer.inference.lab.plan import Plan
from explorer.inference.lab.snapshot import Snapshot
from explorer.model import Part
from explorer.tasks.toys import IN_THE_LAB
from explorer.training.lab.snapshots import write_snapshot

if TYPE_CHECKING:
    from pandas import DataFrame


def plan_from(task: str, off: object, **numbers: object) -> Plan:
    if arguments.text("task", task) not in IN_THE_LAB:
        raise Problem("not_a_choice", argument="task", value=repr(task[:60]), choices=", ".join(IN_THE_LAB))
    parts = arguments.parts(off)
    if heads := [str(one) for one in parts if not isinstance(one, Part)]:
        raise Problem("not_a_choice", argument="part to leave out", value=heads[0], choices=", ".join(Part))
    whole = {name: arguments.whole(name, value) for name, value in numbers.items()}
    return Plan(IN_THE_LAB[task], **whole, off=frozenset(part for part in Part if part in parts)).checked()


@dataclass(frozen=True)
class Learned:
    snapshots: Sequence[Snapshot] = field(repr=False)

    @property
    def history(self) -> DataFrame:
        """A row for the untrained model, and one for every few updates."""
        from pandas import DataFrame

        return DataFrame(
            {name: [getattr(one, name) for one in self.snapshots] for name in ("step", "loss", "accuracy")}
        )

    @property
    def checkpoint(self) -> Checkpoint:
        return self.snapshots[-1].checkpoint

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `explorer.load` and `--model` open, with the same parts off."""
        path = Path(folder).expanduser()
        if is_occupied(path):
            raise Problem("folder_in_use", folder=path)
        path.mkdir(parents=True, exist_ok=True)
        write_snapshot(self.snapshots[-1], path)

    def __repr__(self) -> str:
        last = self.snapshots[-1]
        return (
            f"<{last.plan.model_name}: {last.step} updates, loss {last.loss:.3f}, {last.accuracy:.1%} right>"
        )
