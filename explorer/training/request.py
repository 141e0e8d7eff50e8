"""What the user asked `train` to do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from explorer.files.tables import Layout


@dataclass(frozen=True)
class TrainingRequest:
    examples: Path
    out: Path
    state: Path
    task: str | None = None
    dev: Path | None = None
    watch: Path | None = None  # texts for the training record
    start_from: Path | None = None
    only_export: bool = False
    settings: dict[str, Any] = field(default_factory=dict)  # only those that the user gave
    teacher: Path | None = None
    layout: Layout = field(default_factory=Layout)  # of the examples and of `dev`
