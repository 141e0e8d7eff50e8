"""What a model computes alike for every sentence is made once it is in use, before anybody asks for it."""

import asyncio
from functools import partial

from explorer.checkpoints import Checkpoint
from explorer.lesson import senses
from explorer.model.description import Shape, describe
from explorer.running.workshop import LARGE_MODEL
from explorer.ui.desk import Desk

FIRST_SCREEN_PAUSE = 1.5  # seconds, in which the teacher's own browser still needs the processor


async def prepare(desk: Desk, checkpoint: Checkpoint) -> None:
    model = describe(checkpoint.model.config)
    if not model.has_words or model.shape == Shape.DECODER_ONLY or checkpoint.parameter_count > LARGE_MODEL:
        return
    await asyncio.sleep(FIRST_SCREEN_PAUSE)
    for name in senses.readable(checkpoint.source):
        await desk.make_ahead(partial(senses.shared_vectors, checkpoint, frozenset(), senses.words()[name]))
