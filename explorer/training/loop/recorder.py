"""Turning a run's snapshots into the training record that the app's slider shows."""

import tempfile
from pathlib import Path
from typing import Any

from tqdm import tqdm

from explorer import checkpoints
from explorer.checkpoints import Checkpoint
from explorer.checkpoints.record import Point, Record
from explorer.errors import Problem
from explorer.files.cells import clean
from explorer.files.tables import Table
from explorer.training.loop import record_steps
from explorer.training.loop.state import State
from explorer.training.loop.state_folder import StateFolder
from explorer.training.loop.trainer import Weights
from explorer.training.recipes.recipe import Recipe
from explorer.training.settings import applies

USUAL_ROWS = 6
USUAL_CHARACTERS = 80


class Recorder:
    def __init__(
        self,
        recipe: Recipe[Any, Any],
        state: State,
        state_folder: StateFolder,
        dev: Table | None,
        watch: Table | None,
    ) -> None:
        """Refuse now any text that could not be measured at the end."""
        self.recipe = recipe
        self.state = state
        self.state_folder = state_folder
        self.earlier = state.earlier or Record(
            version=1, seed=state.settings.seed, loss=[], points=[], runs=[]
        )

        checkpoint = self._as_checkpoint(state.progress["average"])
        self.dev = recipe.to_score(checkpoint, dev) if dev else []
        if watch:
            recipe.check(checkpoint, watch)
            self.watched = [text for row in watch.rows for text in recipe.inputs(checkpoint, row)]
        else:
            self.watched = self._usual_watched(checkpoint)

    def keep(self, steps_taken: int, weights: Weights) -> None:
        """Save the weights, if the record may want this step."""
        step, points = self.state.first_step + steps_taken, self.earlier["points"]
        if record_steps.is_snapshot_step(step - points[0]["step"] if points else steps_taken):
            self.state_folder.save_snapshot(step, weights)

    def record(self, steps_taken: int, weights: Weights) -> Record:
        state, earlier = self.state, self.earlier
        points = {point["step"]: self._only_watched(point) for point in earlier["points"]}
        last = state.first_step + steps_taken
        snapshots = [step for step in self.state_folder.snapshot_steps() if step < last]
        steps = record_steps.spread(sorted({*points, *snapshots, last}))
        for step in tqdm([step for step in steps if step not in points], "recording", disable=None):
            points[step] = self._measure(
                step, weights if step == last else self.state_folder.load_snapshot(step)
            )
        settings = {name: value for name, value in vars(state.settings).items() if applies(name, state.task)}
        return Record(
            version=1,
            seed=earlier["seed"],
            loss=earlier["loss"] + record_steps.loss_curve(state.losses, state.first_step, steps[0]),
            points=[points[step] for step in steps],
            runs=[*earlier["runs"], settings | {"steps_taken": steps_taken}],
        )

    def _measure(self, step: int, weights: Weights) -> Point:
        checkpoint = self._as_checkpoint(weights)
        scores = self.recipe.scores(checkpoint, self.dev) if self.dev else {}
        return Point(
            step=step,
            dev={name: round(score, 2) for name, score in scores.items()},
            attempts={text: self.recipe.attempt(checkpoint, text) for text in self.watched},
        )

    def _as_checkpoint(self, weights: Weights) -> Checkpoint:
        """Return the weights as loaded from a folder, so that what is measured is what a user will get."""
        with tempfile.TemporaryDirectory() as folder:
            self.recipe.write(Path(folder), weights)
            return checkpoints.load_folder(Path(folder))

    def _usual_watched(self, checkpoint: Checkpoint) -> list[str]:
        if points := self.earlier["points"]:
            return list(map(clean, points[-1]["attempts"]))
        rows = (self.dev or self.recipe.rows)[:USUAL_ROWS]
        texts = [clean(text) for row in rows for text in self.recipe.usual_watched(checkpoint, row)]
        return [text for text in texts if len(text) < USUAL_CHARACTERS and self._fits(checkpoint, text)]

    def _fits(self, checkpoint: Checkpoint, text: str) -> bool:
        try:
            self.recipe.encode(checkpoint, text)
        except Problem:
            return False
        return True

    def _only_watched(self, point: Point) -> Point:
        attempts = {clean(text): attempt for text, attempt in point["attempts"].items()}
        return point | {"attempts": {text: attempts[text] for text in attempts if text in self.watched}}
