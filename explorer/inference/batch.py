"""Passes that are not a whole run: many texts at once, or one pass over given ids."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from explorer.arrays import Array
from explorer.checkpoints import Checkpoint
from explorer.inference import continuation, filling, runs
from explorer.inference.decoding import Stepper, beam_search, generate
from explorer.inference.overflow import check_finite
from explorer.inference.tensors import as_ids, padded, to_arrays
from explorer.model import UNCHANGED, Interventions
from explorer.model.backend import xp
from explorer.model.description import Shape
from explorer.model.encoder_only import EncoderOnly
from explorer.model.shapes import stack_of
from explorer.model.trace import AnyTrace, StackTrace

BATCH_TOKENS = 1500


def generate_all(
    checkpoint: Checkpoint,
    sources: Sequence[list[int]],
    changes: Interventions = UNCHANGED,
    beams: int = 1,
    limit: int | None = None,
) -> list[list[int]]:
    """Return each source's output ids: a translation or answer, a continuation, or a token a blank."""
    changes = replace(changes, off=changes.off | checkpoint.left_out)
    outputs: dict[int, list[int]] = {}
    for rows in _batches(checkpoint, sources, beams, limit):
        texts = [sources[row] for row in rows]
        with xp.inference_mode():
            outputs.update(zip(rows, _outputs(checkpoint, texts, changes, beams, limit), strict=True))
    return [outputs[row] for row in range(len(sources))]


def encode_all(
    checkpoint: Checkpoint, sources: Sequence[list[int]], changes: Interventions
) -> StackTrace[Array]:
    """Return the encoder's trace of a batch. The rows past a short source's end mean nothing."""
    ids, padding = padded(sources)
    with xp.inference_mode():
        encoder: StackTrace = stack_of(checkpoint.model, "encoder")(ids, changes, padding)
    return to_arrays(encoder)


def one_stack_pass(checkpoint: Checkpoint, ids: Sequence[int]) -> AnyTrace[Array]:
    """Return the trace of a decoder-only or encoder-only model that reads exactly these ids."""
    with xp.inference_mode():
        trace: AnyTrace = checkpoint.model(as_ids(ids))
    return to_arrays(trace)


def output_text(checkpoint: Checkpoint, text: str, ids: list[int], output: list[int]) -> str:
    """Return what the `text` of a run would be."""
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
        return [
            model.logits(vectors[filling.blanks_in(checkpoint, text)], changes).argmax(-1).tolist()
            for text, vectors in zip(texts, encoder.output, strict=True)
        ]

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
    """Yield rows of like length. Padding would move a prompt's positions, so theirs must be equal."""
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
