"""The logit lens: what the output layer would predict from each layer of the last stack."""

import torch
from jaxtyping import Float
from torch import Tensor

from explorer.inference.any_shape import AnyRun
from explorer.model.shapes import stack_of
from explorer.model.trace import stack_in
from explorer.model.variants.later_stack import LaterStack


@torch.inference_mode()
def logit_lens(run: AnyRun, step: int) -> Float[Tensor, "layer vocab"]:
    """Probabilities. A final norm is applied afresh, so that each layer is scaled by its own size."""
    stack, layers = stack_of(run.model, run.last_side), stack_in(run.trace_at(step), run.last_side).layers
    states = torch.stack([layer.output[run.rows[step]] for layer in layers])
    if isinstance(stack, LaterStack) and stack.final_norm:
        states = stack.final_norm(states, run.changes).output
    return run.logits_of(states).softmax(-1)
