"""Many texts at once, without traces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch

from explorer.checkpoints import Checkpoint
from explorer.inference import continuation, filling, runs
from explorer.inference.decoding import Stepper, beam_search, generate
from explorer.inference.decoding.overflow import check_finite
from explorer.inference.padding import padded
from explorer.model import UNCHANGED, Interventions
from explorer.model.description import Shape
from explorer.model.encoder_only import EncoderOnly

BATCH_TOKENS = 1500


@torch.inference_mode()
def generate_all(
    checkpoint: Checkpoint,
    sources: Sequence[list[int]],
    changes: Interventions = UNCHANGED,
    beams: int = 1,
    limit: int | None = None,
) -> list[list[int]]:
    """Each source's output ids: a translation or answer, a continuation, or a token for each blank."""
    changes = replace(changes, off=changes.off | checkpoint.left_out)
    outputs: dict[int, list[int]] = {}
    for rows in _batches(checkpoint, sources, beams, limit):
        texts = [sources[row] for row in rows]
        outputs.update(zip(rows, _outputs(checkpoint, texts, changes, beams, limit), strict=True))
    return [outputs[row] for row in range(len(sources))]


def output_text(checkpoint: Checkpoint, text: str, ids: list[int], output: list[int]) -> str:
    """What the `text` of a run would be."""
    match checkpoint.shape:
        case Shape.ENCODER_DECODER:
            return checkpoint.target.decode(output)
        case Shape.DECODER_ONLY:
            return checkpoint.target.decode_after(ids, output)
        case Shape.ENCODER_ONLY:
            return filling.filled(checkpoint.source, text, output)


def _outputs(
    checkpoint: Checkpoint, texts: list[list[int]], changes: Interventions, beams: int, limit: int | None
) -> list[list[int]]:
    model = checkpoint.model
    if isinstance(model, EncoderOnly):
        ids, padding = padded(texts)
        encoder = model.encode(ids, changes, padding)
        check_finite("encoder", encoder)
        blanks = filling.is_blank(checkpoint, ids) & ~padding
        chosen = model.logits(encoder.output[blanks], changes).argmax(-1)
        return [tokens.tolist() for tokens in chosen.split(blanks.sum(-1).tolist())]

    if checkpoint.shape is Shape.DECODER_ONLY:
        limit = continuation.output_limit(checkpoint, texts[0], limit)
    else:
        limit = runs.output_limit(checkpoint, limit)
    stepper = Stepper.reading(checkpoint, texts, changes)
    return (
        generate(stepper, limit) if beams == 1 else [list(beam_search(stepper, beams, limit).finished[0].ids)]
    )


def _batches(
    checkpoint: Checkpoint, sources: Sequence[list[int]], beams: int, limit: int | None
) -> Iterator[list[int]]:
    """Rows of like length. Padding would move a prompt's positions, so prompts must be of equal length."""
    continues = checkpoint.shape is Shape.DECODER_ONLY
    rows: list[int] = []
    for row in sorted(range(len(sources)), key=lambda row: len(sources[row])):
        length = len(sources[row])
        grows_to = (
            length + continuation.output_limit(checkpoint, sources[row], limit) if continues else length
        )
        is_full = beams != 1 or (len(rows) + 1) * grows_to > BATCH_TOKENS
        if rows and (is_full or (continues and length != len(sources[rows[0]]))):
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows
