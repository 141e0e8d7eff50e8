"""The generation loop: predict, choose, append, and stop at the end token."""

from collections.abc import Sequence

from explorer.inference import progress
from explorer.inference.decoding.sampling import GREEDY, Sampling
from explorer.inference.decoding.stepper import Stepper


def generate(
    stepper: Stepper, limit: int, sampling: Sampling = GREEDY, prefix: Sequence[int] = ()
) -> list[list[int]]:
    """Return one output for each row. It begins with `prefix`, and lacks the end token only at the limit."""
    ends = stepper.checkpoint.generation.ends
    generator = sampling.generator()
    outputs: list[list[int]] = [[] for _ in stepper.ids]
    unfinished = outputs

    for step in range(limit):
        progress.report(step / limit)
        tokens = sampling.choose(stepper.allowed(stepper.logits()), generator)
        if step < len(prefix):
            tokens = [prefix[step]] * len(tokens)

        stepper.append(tokens)
        for output, token in zip(unfinished, tokens, strict=True):
            output.append(token)
        going_on = [row for row, output in enumerate(unfinished) if not ends(output[-1])]
        if not going_on:
            break
        if len(going_on) < len(unfinished):
            stepper.keep(going_on)
            unfinished = [unfinished[row] for row in going_on]
    return outputs
