"""The logit lens: what the output layer would predict from each decoder layer."""

import torch
from jaxtyping import Float
from torch import Tensor

from explorer.model.variants.later_stack import LaterStack
from explorer.running.runs import Run


@torch.inference_mode()
def logit_lens(run: Run, step: int) -> Float[Tensor, "layer vocab"]:
    """Probabilities. A final norm is applied afresh, so that each layer is scaled by its own size."""
    model = run.model
    states = torch.stack([layer.output[step] for layer in run.trace_at(step).decoder.layers])
    if isinstance(model.decoder, LaterStack) and model.decoder.final_norm:
        states = model.decoder.final_norm(states, run.changes).output
    return model.logits(states).softmax(-1)
