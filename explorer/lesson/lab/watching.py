"""The screen on which runs learn. Each request for it moves a running view a little further."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from explorer.analysis.measures import attentions
from explorer.errors import Problem
from explorer.figures.base import tables
from explorer.figures.diagrams.training_runs import (
    BADGES,
    Inspection,
    Sample,
    Shown,
    loss_text,
    share,
    training_runs,
)
from explorer.inference import runs
from explorer.inference.batch import generate_all
from explorer.inference.lab.plan import MEASURED_EVERY, UPDATES, Plan
from explorer.inference.lab.snapshot import Snapshot
from explorer.lesson.lab.lab_scene import LabScene
from explorer.lesson.lab.trials import fate
from explorer.lesson.navigation.view import View
from explorer.lesson.scene.screen import Screen

PACE = 2 * MEASURED_EVERY  # the most updates from one screen to the next, so that a finished run replays
SAMPLES = 3
MOST_NAMED = 2  # parts in a run's name


@dataclass(frozen=True)
class Watching:
    view: View  # with `updates` and `train` as they now stand
    histories: Sequence[Sequence[Snapshot]]  # each run, as far as it is shown
    place: int  # in the queue
    waits: bool  # for more than is shown
    failures: dict[int, Problem]  # by run

    @property
    def now(self) -> list[Snapshot]:
        return [history[-1] for history in self.histories]

    @property
    def step(self) -> int:
        return max(snapshot.step for snapshot in self.now)

    @property
    def has_ended(self) -> bool:
        return all(snapshot.step == UPDATES or n in self.failures for n, snapshot in enumerate(self.now))


def watch(scene: LabScene) -> Watching:
    view = scene.view
    named = min(view.lab.updates - view.lab.updates % MEASURED_EVERY, UPDATES)
    wanted = UPDATES if view.lab.train else named
    statuses = [scene.engine.training(plan, wanted) for plan in scene.plans]
    ready = min((one.snapshots[-1].step for one in statuses if not one.failure), default=UPDATES)
    step = min(ready, named + PACE if view.lab.train else named)
    histories = [[snapshot for snapshot in one.snapshots if snapshot.step <= step] for one in statuses]
    failures = {
        n: one.failure for n, one in enumerate(statuses) if one.failure and one.snapshots[-1].step < step
    }
    settled = view.changed(updates=max(step, named), train=int(step < wanted)) if view.lab.train else view
    return Watching(settled, histories, max(one.place for one in statuses), step < wanted, failures)


def screen_of(scene: LabScene, watching: Watching, text: str) -> Screen:
    own_keys = scene.shows_self_attention
    shown = [
        Shown(
            name=name_of(scene, history[-1].plan),
            sizes=_sizes(scene, history[-1].plan),
            steps=[snapshot.step for snapshot in history],
            losses=[snapshot.loss for snapshot in history],
            accuracies=[snapshot.accuracy for snapshot in history],
            inspection=inspection(scene, history[-1], text) if n < 2 else None,
        )
        for n, history in enumerate(watching.histories)
    ]
    words = {name: scene.say(f"picture.{name}") for name in ("loss", "accuracy", "only_curves")}
    words |= {
        side: scene.say(f"picture.{side}_{'self' if own_keys else 'cross'}") for side in ("rows", "columns")
    }
    is_fed_answer = scene.toy.answer(scene.tokenizer, text) is not None
    if own_keys and not is_fed_answer:
        words["columns"] = scene.say("picture.columns_own")
    words["updates"] = scene.say("picture.updates", step=watching.step, last=UPDATES)
    return Screen(
        title=scene.say(f"{scene.topic}.title"),
        text=scene.say(f"{scene.topic}.text"),
        summary=_summary(scene, watching),
        aside=scene.say(
            "legend_self" if own_keys else "legend",
            fed=scene.say("fed_answer" if is_fed_answer else "fed_own"),
        ),
        drawing=training_runs(scene.display, shown, UPDATES, own_keys, words),
        table=lambda: tables.stacked(
            {
                f"{BADGES[n]} {run.name}": tables.columns(
                    run.steps, {"loss": run.losses, "accuracy": run.accuracies}
                )
                for n, run in enumerate(shown)
            }
        ),
    )


def inspection(scene: LabScene, snapshot: Snapshot, text: str) -> Inspection:
    return _inspection(
        snapshot, tuple(dict.fromkeys([text, *scene.examples]))[:SAMPLES], scene.shows_self_attention
    )


@lru_cache(maxsize=256)
def _inspection(snapshot: Snapshot, texts: tuple[str, ...], own_keys: bool) -> Inspection:
    """Return the outputs, and the attention for the first text, with any right answer fed in."""
    checkpoint, toy = snapshot.checkpoint, snapshot.plan.toy
    answers = [toy.answer(checkpoint.source, text) for text in texts]
    outputs = generate_all(
        checkpoint, list(map(checkpoint.source.encode, texts)), limit=toy.longest_output(0)
    )
    samples = [
        Sample(text, output, None if answer is None else output == answer)
        for text, output, answer in zip(texts, map(checkpoint.target.decode, outputs), answers, strict=True)
    ]
    run = runs.run(checkpoint, texts[0], runs.Settings(target=answers[0] or tuple(outputs[0])))
    layers = attentions(run.trace, "decoder" if own_keys else "cross")
    heads = np.concatenate([layer.weights for layer in layers])
    if own_keys:  # one head is enough to peek, and a mean would blur it
        peeks_most = heads.diagonal(1, 1, 2).sum(-1).argmax()
        return Inspection(heads[peeks_most], run.decoder_tokens, run.decoder_tokens, samples)
    return Inspection(heads.mean(0), run.output_tokens, checkpoint.source.labels(run.source_ids), samples)


def name_of(scene: LabScene, plan: Plan) -> str:
    if len({other.toy for other in scene.plans}) > 1:
        return scene.say(f"free.{plan.toy.name}.name")
    if scene.view.lab.trial == "depth":
        return scene.say("run.shallow" if plan.layers == 1 else "run.deep", layers=plan.layers)
    if len(plan.off) > MOST_NAMED:
        return scene.say("run.without_many", count=len(plan.off))
    return without(scene, plan)


def without(scene: LabScene, plan: Plan) -> str:
    parts = scene.say("run.and").join(scene.say(f"part.{part}") for part in sorted(plan.off, reverse=True))
    return scene.say("run.without", parts=parts) if parts else scene.say("run.whole")


def _sizes(scene: LabScene, plan: Plan) -> str:
    if len({other.toy for other in scene.plans}) > 1 or scene.view.lab.trial == "depth":
        return without(scene, plan)
    return scene.say("run.sizes", layers=plan.layers, heads=plan.heads, width=plan.width)


def _summary(scene: LabScene, watching: Watching) -> str:
    if watching.place:
        return scene.say("queued", place=watching.place)
    if watching.waits:
        return scene.say("training")
    if not (watching.step or watching.failures):
        return scene.say("untrained")
    said = []
    for n, snapshot in enumerate(watching.now):
        badge = f"{BADGES[n]} " * (len(watching.now) > 1)
        if n in watching.failures:
            said.append(badge + watching.failures[n].message(scene.lang))
        else:
            key = fate(snapshot) if snapshot.step == UPDATES else "so_far"
            said.append(
                badge
                + scene.say(f"fate.{key}", loss=loss_text(snapshot.loss), right=share(snapshot.accuracy))
            )
    return " ".join(said)
