"""How much each head matters: remove it, and score the same output again."""

from collections.abc import Callable

import torch

from explorer.errors import Problem
from explorer.model import Head, Interventions
from explorer.running.runs import Run
from explorer.running.switches import all_heads

WORK_LIMIT = 4e11  # heads × tokens × parameters; some ten seconds on two cores


@torch.inference_mode()
def probability_lost(run: Run, progress: Callable[[float], None] = lambda _: None) -> dict[Head, float]:
    """The fall in the mean probability of the output's tokens. Negative where the head was in the way."""
    model, trace = run.model, run.trace
    heads = all_heads(model.config)
    limit = int(WORK_LIMIT / len(heads) / run.checkpoint.parameter_count)
    if len(trace.source_ids) + run.steps > limit:
        raise Problem("too_much_work", limit=limit)

    def mean_probability(logits: torch.Tensor) -> float:
        return float(logits.softmax(-1)[range(run.steps), run.output_ids].mean())

    whole = mean_probability(trace.logits)
    lost = {}
    for done, head in enumerate(heads):
        progress(done / len(heads))
        changes = Interventions(run.settings.off | {head})
        encoder = None if head.kind == "encoder" else trace.encoder  # a decoder's head leaves it as it was
        without = model(trace.source_ids, trace.decoder_ids, changes, encoder)
        lost[head] = whole - mean_probability(without.logits)
    return lost
