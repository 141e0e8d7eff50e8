"""The generation loop: predict, choose, append, and stop at the end token."""

from collections.abc import Sequence

import torch

from explorer.running.decoding.sampling import GREEDY, Sampling
from explorer.running.decoding.stepper import Stepper, without_banned


def generate(
    stepper: Stepper, limit: int, sampling: Sampling = GREEDY, prefix: Sequence[int] = ()
) -> list[list[int]]:
    """One output for each row. It begins with `prefix`, and lacks the end token only at the limit."""
    end_id = stepper.checkpoint.generation.end_id
    generator = torch.Generator().manual_seed(sampling.seed)
    outputs: list[list[int]] = [[] for _ in stepper.ids]
    unfinished = outputs

    for step in range(limit):
        logits = without_banned(stepper.logits(), stepper.checkpoint)
        if sampling.temperature == 0:
            tokens = logits.argmax(-1)
        else:
            tokens = torch.multinomial(sampling.probabilities(logits), 1, generator=generator)[:, 0]
        if step < len(prefix):
            tokens = torch.full_like(tokens, prefix[step])

        stepper.append(tokens)
        for output, token in zip(unfinished, tokens.tolist(), strict=True):
            output.append(token)
        going_on = [row for row, output in enumerate(unfinished) if output[-1] != end_id]
        if not going_on:
            break
        if len(going_on) < len(unfinished):
            stepper.keep(torch.tensor(going_on))
            unfinished = [unfinished[row] for row in going_on]
    return outputs
