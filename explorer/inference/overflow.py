"""With parts switched off, numbers can outgrow float32. That is reported, never clamped."""

import numpy as np

from explorer.arrays import lengths
from explorer.errors import Problem
from explorer.model.axes import Vectors
from explorer.model.backend import as_numpy
from explorer.model.interventions import Side
from explorer.model.trace import StackTrace


def check_finite(stack: Side, trace: StackTrace, thorough: bool = False) -> None:
    """Raise a problem that names the first layer that overflowed, if one did.

    An overflow normally reaches the stack's output. `thorough` also finds one in a discarded result.
    """
    if not thorough and _fits(trace.output):
        return
    for number, layer in enumerate(trace.layers, 1):
        if not all(_fits(part.output) for part in vars(layer).values() if hasattr(part, "output")):
            raise Problem(f"overflow_{stack}", layer=number)


def _fits(vectors: Vectors) -> bool:
    """Return whether each vector's length is finite too, as norms and pictures need it to be."""
    return bool(np.isfinite(lengths(as_numpy(vectors))).all())
