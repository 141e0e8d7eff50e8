"""Many sentences at once, without traces."""

from collections.abc import Iterator, Sequence

import torch

from explorer.checkpoints import Checkpoint
from explorer.model import UNCHANGED, Interventions
from explorer.running.decoding import Stepper, beam_search, generate

BATCH_TOKENS = 1500


@torch.inference_mode()
def generate_all(
    checkpoint: Checkpoint,
    sources: Sequence[list[int]],
    changes: Interventions = UNCHANGED,
    beams: int = 1,
    limit: int | None = None,
) -> list[list[int]]:
    limit = limit or checkpoint.generation.output_limit
    if beams != 1:
        searches = (
            beam_search(Stepper.reading(checkpoint, [source], changes), beams, limit) for source in sources
        )
        return [list(search.finished[0].ids) for search in searches]

    outputs: dict[int, list[int]] = {}
    for rows in _rows_of_like_length(sources):
        stepper = Stepper.reading(checkpoint, [sources[row] for row in rows], changes)
        outputs.update(zip(rows, generate(stepper, limit), strict=True))
    return [outputs[row] for row in range(len(sources))]


def _rows_of_like_length(sources: Sequence[list[int]]) -> Iterator[list[int]]:
    rows: list[int] = []
    for row in sorted(range(len(sources)), key=lambda row: len(sources[row])):
        if rows and (len(rows) + 1) * len(sources[row]) > BATCH_TOKENS:
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows
