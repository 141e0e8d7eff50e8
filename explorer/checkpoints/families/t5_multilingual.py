"""mT5 folders. The model is a gated T5, which never scales its output and was taught no prompt."""

from dataclasses import replace
from pathlib import Path

from explorer.checkpoints.families import t5
from explorer.checkpoints.reader import Stored
from explorer.model import Config


def _config(folder: Path, stored: Stored) -> Config:
    config = t5.READER.config(folder, {"feed_forward_proj": "gated-gelu"} | stored)
    return replace(config, scale_output=False)


READER = replace(
    t5.READER,
    family="mt5",
    title="mT5",
    model_types=("mt5",),
    config=_config,
    tasks=lambda _: {"translate": "{text}"},
)
