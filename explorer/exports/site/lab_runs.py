"""The runs of the lab's prepared questions, trained at export, since a browser cannot train."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import torch

from explorer.errors import Problem
from explorer.inference.lab.plan import Plan
from explorer.inference.lab.snapshot import TrainingStatus
from explorer.inference.lab.stored import StoredRun, run_file
from explorer.lesson.lab.trials import PREPARED_PLANS
from explorer.training.lab.learning import learning
from explorer.training.lab.snapshots import zipped_snapshot

MOST_PROCESSES = 4  # each holds its own torch


def lab_files() -> dict[str, bytes]:
    """Return each run's file, by name, for `read_run`."""
    slowest_first = sorted(PREPARED_PLANS, key=lambda plan: -plan.layers)
    names = [plan.model_name for plan in slowest_first]
    count, fresh = min(os.cpu_count() or 1, MOST_PROCESSES), multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(count, fresh, torch.set_num_threads, (1,)) as pool:
        return {f"{name}.npz": data for name, data in zip(names, pool.map(trained_file, names), strict=True)}


def trained_file(model_name: str) -> bytes:
    """Return the file of one run. It is given by name, because a plan cannot be sent to another process."""
    plan, snapshots, failure = Plan.of_model(model_name), [], None
    assert plan
    try:
        for snapshot in learning(plan):
            snapshots.append(snapshot)
    except Problem as problem:
        failure = problem
    status = TrainingStatus(tuple(snapshots), failure=failure)
    return run_file(StoredRun(status, zipped_snapshot(snapshots[-1])))
