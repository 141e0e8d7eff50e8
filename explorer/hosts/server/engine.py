"""The server's engine: runs are held to the memory budget, queued, and kept for every visitor."""

import gc
import math
import os
import threading
from collections.abc import Callable, Hashable
from functools import cache

import torch

from explorer.checkpoints import Budget, Checkpoint
from explorer.checkpoints.sizes import trace_bytes
from explorer.hosts.server import run_cache
from explorer.hosts.server.lab_queue import ROTA
from explorer.hosts.server.registry import server_registry
from explorer.hosts.server.settings import Settings
from explorer.inference import runs
from explorer.inference.any_shape import AnyRun
from explorer.inference.engine import Engine, Result
from explorer.inference.lab.plan import Plan
from explorer.inference.lab.snapshot import Snapshot, TrainingStatus
from explorer.training.lab.snapshots import zipped_snapshot

QUICK_WORK = 1.2e9  # tokens × parameters; more than this takes the slow queue

_first_visitors = threading.Lock()


class ServerEngine(Engine):
    def compute(self, key: Hashable, work: Callable[[], Result], cost: float = 0) -> Result:
        return run_cache.shared(key, work, slow=cost > QUICK_WORK, in_turns=math.isinf(cost))

    def run(self, checkpoint: Checkpoint, text: str, settings: runs.Settings) -> AnyRun:
        source = runs.encode(checkpoint.source, text, checkpoint.generation.input_limit)
        target = (
            checkpoint.target.encode(settings.target) if isinstance(settings.target, str) else settings.target
        )
        written = len(target) if target else runs.output_limit(checkpoint, settings.max_tokens)
        checkpoint.budget.check_run(len(source), lambda read: trace_bytes(checkpoint.config, read, written))
        return super().run(checkpoint, text, settings)

    def training(self, plan: Plan, updates: int) -> TrainingStatus:
        return ROTA.ask(plan, updates)

    def zipped(self, snapshot: Snapshot) -> bytes:
        return zipped_snapshot(snapshot)


def engine_for(settings: Settings) -> ServerEngine:
    with _first_visitors:
        return _engine_for(settings)


@cache
def _engine_for(settings: Settings) -> ServerEngine:
    torch.set_num_threads(max(1, (os.cpu_count() or 1) // 2))  # the other half draws pages
    gc.freeze()  # or every full collection would walk through all of torch
    return ServerEngine(server_registry(settings.models, Budget(settings.memory), not settings.is_shared))
