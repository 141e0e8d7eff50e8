"""What the user asked `train` to do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Request:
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
