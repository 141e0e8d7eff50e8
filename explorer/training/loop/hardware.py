"""Where training runs, and in what precision."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch


class Hardware(NamedTuple):
    device: torch.device
    precision: torch.dtype

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, self.precision, enabled=self.precision != torch.float32)

    def workers(self, slices: int) -> ThreadPoolExecutor:
        """Return a pool with a core for each slice, which is faster than all cores on one slice."""
        cores = (os.cpu_count() or 1) if self.device.type == "cpu" else 1
        return ThreadPoolExecutor(min(cores, slices), initializer=torch.set_num_threads, initargs=(1,))


PLAIN = Hardware(torch.device("cpu"), torch.float32)


def best_hardware() -> Hardware:
    """Return the GPU if there is one, and bfloat16 where it is native: emulated, it is far slower."""
    if torch.cuda.is_available():
        device, native = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        device, native = "cpu", bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return Hardware(torch.device(device), torch.bfloat16 if native else torch.float32)
