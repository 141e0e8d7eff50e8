"""The greedy outputs and traces of several texts, made as one batch.

For a short text, most of the time goes on fetching the weights from memory. A batch fetches them once.
"""

from collections.abc import Iterator, Sequence

import torch

from explorer.checkpoints import Checkpoint
from explorer.inference import runs
from explorer.inference.decoding import Stepper, generate
from explorer.inference.decoding.overflow import check_finite
from explorer.inference.padding import padded, unpadded
from explorer.model import UNCHANGED
from explorer.model.trace import Trace


@torch.inference_mode()
def traced(
    checkpoint: Checkpoint, sources: Sequence[list[int]], limits: Sequence[int]
) -> Iterator[tuple[tuple[int, ...], Trace]]:
    """Each source's output, and the trace that it would have alone, to within rounding."""
    model = runs.encoder_decoder(checkpoint)
    source_ids, padding = padded(sources)
    encoder = model.encode(source_ids, UNCHANGED, padding)
    check_finite("encoder", encoder)
    written = generate(Stepper.starting(checkpoint, encoder.output, UNCHANGED, padding), max(limits))
    outputs = [tuple(output[:limit]) for output, limit in zip(written, limits, strict=True)]

    read = [[checkpoint.generation.start_id, *output[:-1]] for output in outputs]
    decoder_ids, past_the_end = padded(read)  # the future mask hides that padding
    decoder = model.decode(decoder_ids, encoder.output, UNCHANGED, padding)
    check_finite("decoder", decoder)
    logits = model.logits(decoder.output[~past_the_end]).split([len(output) for output in outputs])

    for row, (source, output) in enumerate(zip(sources, outputs, strict=True)):
        trace = Trace(
            source_ids=torch.tensor(source),
            decoder_ids=torch.tensor(read[row]),
            encoder=unpadded(encoder, row, len(source), len(source)),
            decoder=unpadded(decoder, row, len(output), len(source)),
            logits=logits[row].clone(),
        )
        yield output, trace
