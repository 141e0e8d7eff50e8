"""The logit lens: what the output layer would predict from each layer of the last stack."""

import numpy as np
from jaxtyping import Float

from explorer.arrays import Array, softmax
from explorer.inference.any_shape import AnyRun
from explorer.model.trace import stack_in


def logit_lens(run: AnyRun, step: int) -> Float[Array, "layer vocab"]:
    """Return the probabilities. A final norm is applied afresh, so each layer is scaled by its own size."""
    layers = stack_in(run.trace_at(step), run.last_side).layers
    return softmax(run.logits_from(np.stack([layer.output[run.rows[step]] for layer in layers])))
