"""Two extra losses for an encoder that must find an answer in a passage.

From the answer's loss alone, a small model is slow to discover that it should look for the question's
words in the passage. So each source token is also asked two things directly: is it part of the answer,
and does it occur in both the question and the passage?
"""

from collections.abc import Sequence
from itertools import accumulate

from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional

from explorer.model import Config, Transformer

NO_TAG = -1  # where a slice is padded
Tags = Int[Tensor, "example source"]


class TaggingTransformer(Transformer):
    """The paper's model, with one more layer that only training uses."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.tagger = nn.Linear(config.d_model, 2)


def answer_tags(passage: Sequence[bytes], answer: bytes) -> list[int]:
    """Return 1 for each token that overlaps the answer's first occurrence, and 0 for the others."""
    start = b"".join(passage).find(answer) if answer else -1
    if start < 0:
        return [0] * len(passage)
    ends = accumulate(map(len, passage))
    return [
        int(start < end and end - len(token) < start + len(answer))
        for token, end in zip(passage, ends, strict=True)
    ]


def shared_tags(tokens: list[int], others: list[int]) -> list[int]:
    return [int(token in others) for token in tokens]


def tag_loss(logits: Float[Tensor, "example source"], tags: Tags) -> Tensor:
    """Return the binary cross-entropy, summed over the tokens that are not padding."""
    real = tags != NO_TAG
    return functional.binary_cross_entropy_with_logits(
        logits[real].float(), tags[real].float(), reduction="sum"
    )
