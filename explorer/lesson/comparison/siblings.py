"""The bundled GPT and BERT, which cut a text into the same tokens."""

from functools import cache

import torch

from explorer import checkpoints
from explorer.checkpoints import Checkpoint
from explorer.inference import runs
from explorer.model.trace import DecoderOnlyTrace, EncoderOnlyTrace
from explorer.tasks import CONTINUE, FILL, Task


@cache
def sibling(task: Task) -> Checkpoint:
    return checkpoints.load_folder(checkpoints.bundled_folders()[task.default_model])


def tokens_of(text: str) -> list[int]:
    """With room for the one token that each model adds."""
    bert = sibling(FILL)
    return runs.encode(bert.source, text, bert.generation.input_limit - 2, framed=False)


@torch.inference_mode()
def through_gpt(ids: list[int]) -> DecoderOnlyTrace:
    """The start token comes first, so row n of the logits guesses `ids[n]`."""
    return sibling(CONTINUE).model(torch.tensor([*sibling(CONTINUE).source.opening, *ids]))


@torch.inference_mode()
def through_bert(ids: list[int]) -> EncoderOnlyTrace:
    """Row n of the logits guesses `ids[n]`."""
    return sibling(FILL).model(torch.tensor([*ids, *sibling(FILL).source.closing]))
