"""One training run from files to a finished folder, resumable at any point."""

import dataclasses
import hashlib
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from tqdm import tqdm

from explorer import checkpoints
from explorer.checkpoints.record import Record, read_record, write_record
from explorer.errors import Problem
from explorer.files.lines import read_lines
from explorer.model import Config
from explorer.model.untrained import untrained
from explorer.training import recording
from explorer.training.batches import Batches, SegmentedPair
from explorer.training.corpus import read_pairs
from explorer.training.export import write_marian
from explorer.training.japanese import words
from explorer.training.recipe import ADJUSTABLE, Recipe
from explorer.training.trainer import Trainer
from explorer.training.vocabulary import START_ID, build_vocabulary
from explorer.training.workspace import Workspace

SAVE_EVERY = 120  # seconds


@dataclass(frozen=True)
class Request:
    pairs: Path
    out: Path
    state: Path
    dev: Path | None = None
    watch: Path | None = None  # sentences for the training record
    start_from: Path | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # only those that the user gave


class Job:
    def __init__(self, request: Request) -> None:
        if request.out.exists() and (request.out.is_file() or any(request.out.iterdir())):
            raise Problem("would_overwrite", folder=request.out)
        self.request = request
        self.workspace = Workspace(request.state)
        self.pairs = read_pairs(request.pairs)
        self.dev = read_pairs(request.dev) if request.dev else []
        self.fingerprint = hashlib.sha256(repr(self.pairs).encode()).hexdigest()
        self.segmented: list[SegmentedPair] = []

        state = self.workspace.load_state()
        self.state = self._resumed(state) if state else self._started()
        self.recipe = Recipe(**self.state["recipe"])
        self.config = _architecture(self.recipe, self.state["vocab"])
        self.trainer = Trainer(untrained(self.config, self.recipe.seed), self.recipe)
        self.trainer.load_state_dict(self.state.pop("trainer"))
        self.watched = self._watched()

    def train(self, until: int | None = None) -> None:
        recipe, trainer, losses = self.recipe, self.trainer, self.state["losses"]
        if trainer.step >= recipe.steps:
            return
        seed = recipe.seed + self.first_step
        slice_tokens = recipe.batch_tokens // recipe.slices
        batches = Batches(
            self._segmented(),
            self.state["spm"],
            slice_tokens,
            seed,
            self.state["position"],
            recipe.reverse_share,
        )
        label = f"{trainer.device.type}, {trainer.precision}"
        saved_at = -float(SAVE_EVERY)
        with tqdm(
            desc=label, total=recipe.steps, initial=trainer.step, mininterval=1 if sys.stderr.isatty() else 60
        ) as bar:
            while trainer.step < (until or recipe.steps):
                if recording.is_snapshot_step(self.first_step + trainer.step):
                    self.workspace.save_snapshot(self.first_step + trainer.step, trainer.average)
                if time.monotonic() - saved_at > SAVE_EVERY:
                    self._save(batches)
                    saved_at = time.monotonic()
                losses.append(trainer.update([next(batches) for _ in range(recipe.slices)]))
                bar.set_postfix(
                    loss=f"{fmean(losses[-50:]):.3f}", epoch=f"{batches.epochs:.2f}", refresh=False
                )
                bar.update()
        self._save(batches)

    def export(self) -> Record:
        """Write the averaged weights and their record. The folder appears whole or not at all."""
        out = self.request.out
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent) as temporary:
            folder = Path(temporary, "model")
            folder.mkdir()
            record = self._record(Path(temporary))
            write_marian(folder, self.config, self.trainer.average, self.state["spm"])
            write_record(folder, record)
            if out.exists():
                out.rmdir()
            folder.rename(out)
        return record

    @property
    def first_step(self) -> int:
        """Steps already taken by the model that this run continues."""
        earlier = self.state.get("earlier")
        return int(earlier["points"][-1]["step"]) if earlier else 0

    def _started(self) -> dict[str, Any]:
        state: dict[str, Any] = {"position": (0, 0), "losses": [], "fingerprint": self.fingerprint}
        recipe = Recipe(**self.request.settings)
        if folder := self.request.start_from:
            checkpoint = checkpoints.load_folder(folder)
            config = checkpoint.model.config
            vocab = config.source_vocab
            recipe = dataclasses.replace(
                recipe,
                layers=config.encoder_layers,
                heads=config.heads,
                d_model=config.d_model,
                d_ffn=config.d_ffn,
            )
            if _architecture(recipe, vocab) != config or checkpoint.generation.start_id != START_ID:
                raise Problem("cannot_continue", folder=folder)
            model = untrained(_architecture(recipe, vocab), recipe.seed)
            model.load_state_dict(checkpoint.model.state_dict())
            state["spm"] = ((folder / "source.spm").read_bytes(), (folder / "target.spm").read_bytes())
            state["earlier"] = read_record(folder)
        else:
            sentences = [sentence for pair in self._segmented() for sentence in pair]
            state["spm"], vocab = build_vocabulary(sentences, recipe.vocab, recipe.seed)
            model = untrained(_architecture(recipe, vocab), recipe.seed)
        return state | {
            "vocab": vocab,
            "recipe": dataclasses.asdict(recipe),
            "trainer": Trainer(model, recipe).state_dict(),
        }

    def _resumed(self, state: dict[str, Any]) -> dict[str, Any]:
        given = self.request.settings
        changed = [name for name in given if name not in ADJUSTABLE and given[name] != state["recipe"][name]]
        if changed or state["fingerprint"] != self.fingerprint:
            what = "--" + changed[0].replace("_", "-") if changed else self.request.pairs.name
            raise Problem("other_run", folder=self.request.state, what=what)
        return state | {"recipe": state["recipe"] | given}

    def _segmented(self) -> list[SegmentedPair]:
        self.segmented = self.segmented or [(words(first), words(second)) for first, second in self.pairs]
        return self.segmented

    def _watched(self) -> list[str]:
        if path := self.request.watch:
            with path.open("rb") as file:
                return [line.strip() for _, line in read_lines(file, path.name) if line.strip()]
        if earlier := self.state.get("earlier"):
            return list(earlier["points"][-1]["attempts"])
        return [sentence for pair in (self.dev or self.pairs)[:6] for sentence in pair if len(sentence) < 80]

    def _save(self, batches: Batches) -> None:
        self.workspace.save_state(
            self.state | {"position": batches.position, "trainer": self.trainer.state_dict()}
        )

    def _record(self, scratch: Path) -> Record:
        earlier = self.state.get("earlier") or Record(
            version=1, seed=self.recipe.seed, loss=[], points=[], runs=[]
        )
        known = {point["step"]: point for point in earlier["points"]}
        last = self.first_step + self.trainer.step
        steps = recording.spread(
            sorted({*known, *(s for s in self.workspace.snapshot_steps() if s < last), last})
        )
        for step in tqdm([step for step in steps if step not in known], "recording", disable=None):
            weights = self.trainer.average if step == last else self.workspace.load_snapshot(step)
            (folder := scratch / str(step)).mkdir()
            write_marian(folder, self.config, weights, self.state["spm"])
            known[step] = recording.measure(checkpoints.load_folder(folder), step, self.dev, self.watched)
        for point in known.values():
            point["attempts"] = {
                text: attempt for text, attempt in point["attempts"].items() if text in self.watched
            }
        return Record(
            version=1,
            seed=earlier["seed"],
            loss=earlier["loss"] + recording.loss_curve(self.state["losses"], self.first_step),
            points=[known[step] for step in steps],
            runs=[*earlier["runs"], self.state["recipe"] | {"steps_taken": self.trainer.step}],
        )


def _architecture(recipe: Recipe, vocab: int) -> Config:
    """The paper's model at the recipe's size."""
    d_head = recipe.d_model // recipe.heads
    return Config(
        vocab, vocab, recipe.d_model, d_head, recipe.d_ffn, recipe.heads, recipe.layers, recipe.layers
    )
