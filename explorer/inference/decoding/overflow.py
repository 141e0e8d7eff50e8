"""With parts switched off, numbers can outgrow float32. That is reported, never clamped."""

import math

from explorer.errors import Problem
from explorer.model.interventions import Side
from explorer.model.trace import BlockTrace, StackTrace


def check_finite(stack: Side, trace: StackTrace[BlockTrace], thorough: bool = False) -> None:
    """An overflow normally reaches the stack's output. `thorough` also finds one in a discarded result."""
    if not thorough and math.isfinite(trace.output.square().sum()):
        return
    for number, layer in enumerate(trace.layers, 1):
        results = (part.output for part in vars(layer).values() if hasattr(part, "output"))
        # Squared, because norms and lengths need that to be finite too.
        if not all(result.square().sum(-1).isfinite().all() for result in results):
            raise Problem(f"overflow_{stack}", layer=number)
