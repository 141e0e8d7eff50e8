"""The memory budget, which `--memory` sets. A model is held to it by its `config.json` alone."""

import math
import threading
from pathlib import Path

import torch

from explorer.checkpoints import families
from explorer.checkpoints.reader import explaining_settings
from explorer.errors import Problem
from explorer.model.shapes import build

GB = 1_000_000_000
RESERVED = 1_500_000_000  # bytes, for Python and torch, the bundled models, the caches and a short run
BYTES_PER_PARAMETER = 4  # every model runs in float32, however it is stored


class Budget:
    def __init__(self, gigabytes: float = math.inf) -> None:
        self.gigabytes = gigabytes
        self._held: dict[str, int] = {}  # the bytes of each model's weights, by its name
        self._lock = threading.RLock()

    def check(self, name: str, size: int) -> None:
        """Refuses a model of `size` bytes that would not fit beside those that are held."""
        with self._lock:
            others = {other: held for other, held in self._held.items() if other != name}
        needed = RESERVED + sum(others.values()) + size
        if needed > self.gigabytes * GB:
            raise Problem(
                "over_budget_together" if others else "over_budget",
                name=name,
                weights=f"{size / GB:.1f}",
                others=", ".join(others),
                budget=f"{self.gigabytes:g}",
                enough=math.ceil(needed / GB),
            )

    def hold(self, name: str, size: int) -> None:
        """Counts the model against the budget from now on, or refuses it."""
        with self._lock:
            self.check(name, size)
            self._held[name] = size

    def release(self, name: str) -> None:
        with self._lock:
            self._held.pop(name, None)


def weight_bytes(folder: Path) -> int:
    """The memory that the weights of the model in this folder take once open. They need not be there yet."""
    reader, stored = families.identify(folder)
    with explaining_settings(folder), torch.device("meta"):  # shapes, with no numbers
        config = reader.config(folder, stored)
        count = sum(parameter.numel() for parameter in build(config).parameters())
    # A T5 that does not scale its output has an output layer of its own, whatever the other setting says.
    if stored.get("tie_word_embeddings", True) and stored.get("scale_decoder_outputs", True):
        count -= config.target_vocab * config.d_model
    if (
        config.encoder_layers
        and config.decoder_layers
        and stored.get("share_encoder_decoder_embeddings", True)
    ):
        count -= config.source_vocab * config.d_model
    return BYTES_PER_PARAMETER * count
