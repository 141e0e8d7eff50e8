"""A run as a NumPy `.npz` file. `docs/commands.md` lists its arrays."""

import io
from typing import Any

import numpy as np

from explorer.model.trace import named_tensors
from explorer.running.runs import Run

FORMAT_VERSION = 1


def as_npz(run: Run) -> bytes:
    arrays: dict[str, Any] = {name: tensor.numpy() for name, tensor in named_tensors(run.trace)}
    if not run.one_pass:
        arrays["step_logits"] = run.step_logits.numpy()
    arrays |= {
        "format_version": FORMAT_VERSION,
        "output_ids": run.output_ids,
        "source_text": run.source_text,
        "output_text": run.text,
        "source_tokens": run.source_tokens,
        "decoder_tokens": run.decoder_tokens,
        "output_tokens": run.output_tokens,
        "off": np.array(sorted(map(str, run.settings.off)), dtype=str),
    }
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()
