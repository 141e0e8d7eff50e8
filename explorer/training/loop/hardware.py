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
        """A slice for each core is faster than all cores on one slice, and sums in a fixed order."""
        cores = (os.cpu_count() or 1) if self.device.type == "cpu" else 1
        return ThreadPoolExecutor(min(cores, slices), initializer=torch.set_num_threads, initargs=(1,))


PLAIN = Hardware(torch.device("cpu"), torch.float32)


def best_hardware() -> Hardware:
    """bfloat16 only where the hardware has it: emulated, it is far slower than float32."""
    if torch.cuda.is_available():
        device, native = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        device, native = "cpu", bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return Hardware(torch.device(device), torch.bfloat16 if native else torch.float32)
