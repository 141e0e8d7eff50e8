"""Two passes of a masked stack, the second continuing the first, as the one trace that a single pass gives.

Under the mask, later tokens leave the earlier rows as they were, so a long prompt need not be read twice.
"""

import math
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

import torch
from torch import Tensor

from explorer.model.trace import AttentionTrace

Record = TypeVar("Record")
Done = dict[int, Tensor]  # by the later tensor's identity: a trace names some tensors several times


def joined(earlier: Record, later: Record, done: Done) -> Record:
    """Any part of a trace, with the later rows below the earlier ones."""
    both: Any = later
    if isinstance(earlier, Tensor) and isinstance(later, Tensor):
        if id(later) not in done:
            done[id(later)] = torch.cat([earlier, later], -2)
        both = done[id(later)]
    elif isinstance(earlier, AttentionTrace) and isinstance(later, AttentionTrace):
        both = _attention(earlier, later, done)
    elif is_dataclass(later):
        parts = {name: joined(getattr(earlier, name), part, done) for name, part in vars(later).items()}
        both = replace(both, **parts)
    return both


def _attention(earlier: AttentionTrace, later: AttentionTrace, done: Done) -> AttentionTrace:
    """The later pass has every key already. Only the corner of earlier queries and later keys is new."""
    known = earlier.keys.shape[-2]
    corner = earlier.queries @ later.keys[:, known:].mT

    def square(top_left: Tensor, top_right: Tensor | float, bottom: Tensor) -> Tensor:
        heads, _, keys = bottom.shape
        whole = bottom.new_empty(heads, keys, keys)
        whole[:, :known, :known] = top_left
        whole[:, :known, known:] = top_right
        whole[:, known:] = bottom
        return whole

    return replace(
        later,
        queries=joined(earlier.queries, later.queries, done),
        products=square(earlier.products, corner, later.products),
        scores=square(earlier.scores, corner / later.divisor, later.scores),
        masked_scores=square(earlier.masked_scores, -math.inf, later.masked_scores),
        weights=square(earlier.weights, 0.0, later.weights),
        head_outputs=joined(earlier.head_outputs, later.head_outputs, done),
        output=joined(earlier.output, later.output, done),
    )
