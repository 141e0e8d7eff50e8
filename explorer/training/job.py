"""One training run from files to a finished folder, resumable at any point."""

import math
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NoReturn

from tqdm import tqdm

from explorer.checkpoints.record import Record, write_record
from explorer.errors import Problem
from explorer.training.data.batches import LONGEST, Epochs
from explorer.training.data.corpus import read_examples, read_watched, split_into_sentences
from explorer.training.loop import starting
from explorer.training.loop.hardware import best_hardware
from explorer.training.loop.locking import check_empty
from explorer.training.loop.recorder import Recorder
from explorer.training.loop.state_folder import StateFolder
from explorer.training.loop.stopping import stop_requests
from explorer.training.loop.trainer import Trainer
from explorer.training.recipes import RECIPES
from explorer.training.request import TrainingRequest

SAVE_EVERY = 120  # seconds


class Job:
    def __init__(self, request: TrainingRequest) -> None:
        """Read and check every input, so that nothing is refused after the training."""
        self.request = request
        self.state_folder = StateFolder(request.state)
        saved = self.state_folder.load_state()
        if request.only_export and not saved:
            raise Problem("no_state", folder=request.state)
        task = starting.task_of(request, saved)
        kind = RECIPES[task]
        self.examples = starting.examples_of(request, task, saved)
        dev = read_examples(request.dev, kind.columns, request.layout) if request.dev else None
        watch = read_watched(request.watch, kind.watch_columns) if request.watch else None

        if saved:
            self.state = starting.resumed(request, saved, self.examples)
        else:
            self.state = starting.started(request, task, self.examples)
        self.settings = self.state.settings
        self.recipe = kind(self.examples.rows, self.settings, self.state.tokenizer)
        is_prose = len(kind.columns) == 1 and self.state.reading >= 3  # an earlier run keeps its batches
        if is_prose and (too_long := set(self.recipe.too_long())):
            self.examples = split_into_sentences(self.examples, too_long)
            self.recipe = kind(self.examples.rows, self.settings, self.state.tokenizer)
        hardware = best_hardware()
        if not request.only_export:
            self.recipe.teacher = starting.teacher_of(request, self.state, hardware.device)
        model = self.recipe.untrained()
        self.trainer = Trainer(model, self.settings, partial(self.recipe.loss, model), hardware)
        self.trainer.resume(self.state.progress)
        self.recorder = Recorder(self.recipe, self.state, self.state_folder, dev, watch)

    def train(self) -> None:
        trainer, state = self.trainer, self.state
        if trainer.step >= self.settings.steps:
            return
        self._check_lengths()
        epochs = Epochs(self.recipe.epoch, self.settings.seed + state.first_step, state.position)
        self.recorder.keep(trainer.step, trainer.average)
        self._save()
        saved_at = time.monotonic()
        with (
            stop_requests() as stop,
            trainer.hardware.workers(self.settings.slices) as workers,
            self._bar() as bar,
        ):
            for update in trainer.run(epochs, workers):
                if not math.isfinite(update.loss):
                    raise Problem("diverged", step=update.step)
                state.losses.append(update.loss)
                state.position = epochs.position
                self.recorder.keep(trainer.step, trainer.average)
                bar.set_postfix(
                    loss=f"{fmean(state.losses[-50:]):.3f}", epoch=f"{epochs.done:.2f}", refresh=False
                )
                bar.update()
                if stop.is_set():
                    break
                if time.monotonic() - saved_at > SAVE_EVERY:
                    self._save()
                    saved_at = time.monotonic()
            self._save()
        if stop.is_set():
            raise KeyboardInterrupt

    def export(self) -> Record:
        """Write the averaged weights and their record. The folder appears whole or not at all."""
        out = self.request.out
        record = self.recorder.record(self.trainer.step, self.trainer.average)
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}.") as temporary:
            folder = Path(temporary, "model")
            folder.mkdir()
            self.recipe.write(folder, self.trainer.average)
            write_record(folder, record)
            check_empty(out)
            if out.exists():
                out.rmdir()
            folder.rename(out)
        return record

    def _check_lengths(self) -> None:
        too_long, total = self.recipe.too_long(), len(self.examples.rows)
        if len(too_long) == total:
            raise Problem("all_too_long", limit=LONGEST)
        if too_long:
            where = {"file": self.examples.name, "line": self.examples.lines[too_long[0]]}
            starting.print_notice("some_too_long", limit=LONGEST, count=len(too_long), total=total, **where)

    def _bar(self) -> "tqdm[NoReturn]":
        seconds = 1 if sys.stderr.isatty() else 60  # a log needs few lines
        label = ", ".join(map(str, self.trainer.hardware))
        return tqdm(
            desc=label,
            total=self.settings.steps,
            initial=self.trainer.step,
            mininterval=seconds,
            delay=seconds,
        )

    def _save(self) -> None:
        if not all(weights.half().isfinite().all() for weights in self.trainer.average.values()):
            raise Problem("diverged", step=self.trainer.step)
        self.state.progress = self.trainer.progress()
        self.state_folder.save_state(self.state)
