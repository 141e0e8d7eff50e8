"""See how a Transformer works.

    import explorer

    result = explorer.run(explorer.load(), "私は猫が好きです。")
    result.text, result.trace, result.figure("cross-attention")

`load` and `run` are the public Python surface. Everything else is internal.
"""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # torch takes seconds to import, so it waits for the first call
    from explorer.checkpoints import Checkpoint
    from explorer.ui.notebook import Result

__all__ = ["load", "run"]


def load(name_or_folder: str | PathLike[str] | None = None) -> Checkpoint:
    """Open the bundled model, a folder, or a hub name (which is downloaded on first use)."""
    from explorer import checkpoints

    return checkpoints.load(name_or_folder)


def run(
    checkpoint: Checkpoint,
    text: str,
    *,
    target: str | None = None,
    off: Iterable[str] | str = (),
    beams: int = 1,
    temperature: float = 0.0,
    top_k: int = 0,
    top_p: float = 1.0,
    seed: int = 0,
    max_tokens: int | None = None,
) -> Result:
    """Run the model on `text`, and record everything that it computed.

    `target` feeds the decoder that sentence instead of its own output. `off` names parts to switch
    off, such as "future-mask" or "cross.3.1". Decoding is greedy unless `beams` is above 1 or
    `temperature` above 0.
    """
    from explorer.running import runs, switches
    from explorer.running.decoding import Sampling
    from explorer.ui import notebook

    parts = switches.parse([off] if isinstance(off, str) else off)
    settings = runs.Settings(parts, target, (), beams, Sampling(temperature, top_k, top_p, seed), max_tokens)
    return notebook.Result(**vars(runs.run(checkpoint, text, settings)))
